#pragma once

#include <bitset>

#include "compiler/suspend/usage.hpp"

namespace clslice::suspend {

using Lanes = std::bitset<16>;

/// The lanes of a local vector that can affect anything other than themselves. A driver drops the arithmetic of the
/// other lanes, such as the fourth in a sum of 3D points, but could not if they were saved.
Lanes used_lanes(const clang::VarDecl& vector);

}  // namespace clslice::suspend
