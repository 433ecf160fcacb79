// Which source a binary came from, so that a program that reloads it can still be sliced. The binary is not changed.
#pragma once

#include <string_view>

#include "intake/runtime.hpp"

namespace clslice::layer {

/// Also for an origin with no recipe, so that its binary is not later taken for one whose record was lost.
void remember_binary(const Runtime& runtime, std::string_view binary, const Origin& origin);

/// With an obstacle, if it was not saved under clslice.
Origin origin_of_binary(const Runtime& runtime, std::string_view binary, std::string_view platform_name);

/// The text that is appended to the driver's version. Programs key their caches of binaries on it, so it changes when
/// records are lost, and those programs then build from source. It is constant within a process.
std::string driver_suffix(const Runtime& runtime);

}  // namespace clslice::layer
