#pragma once

#include <functional>

#include "cli/output.hpp"
#include "clslice/duration.hpp"

namespace clslice::cli {

/// The object that `examine` returns in a child process, or one with an "error". The drivers that need examining may
/// crash or hang, so the caller must never load one itself.
Json isolated(Duration patience, const std::function<Json()>& examine);

}  // namespace clslice::cli
