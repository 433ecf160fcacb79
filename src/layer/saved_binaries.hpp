// Which source a binary came from, so that a program that reloads it can still be sliced. The binary is not changed.
#pragma once

#include <string_view>

#include "intake/runtime.hpp"

namespace clslice::layer {

void remember_binary(const Runtime& runtime, std::string_view binary, const Origin& origin);

/// With an obstacle, if it was not saved under clslice.
Origin origin_of_binary(const Runtime& runtime, std::string_view binary);

}  // namespace clslice::layer
