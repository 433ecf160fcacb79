#pragma once

#include <bitset>

#include "compiler/suspend/usage.hpp"

namespace clslice::suspend {

using Lanes = std::bitset<16>;

/// The lanes of a local vector that can affect anything but themselves. A driver drops the arithmetic of the others, as
/// of the fourth in a sum of points, and could not if they were saved.
Lanes used_lanes(const clang::VarDecl& vector);

}  // namespace clslice::suspend
