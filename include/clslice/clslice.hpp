// The whole public API. docs/reference/library.md is its manual.
#pragma once

#include "clslice/dispatcher.hpp"
#include "clslice/error.hpp"
#include "clslice/intercept.hpp"
#include "clslice/setup.hpp"
