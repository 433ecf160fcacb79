// Whole-buffer operations, done in pieces: no command holds the device for long, and the host keeps no copy.
#pragma once

#include <cstddef>

#include "bench/rig.hpp"

namespace clslice::bench {

inline constexpr std::size_t transfer_bytes = std::size_t{4} << 20;

/// Sets every bit, which makes every float and double a NaN.
void poison(const Rig& rig, const cl::Buffer& buffer);

/// A hash of every 32-bit word, of which there are fewer than 2^32. It is computed on the device.
std::size_t digest(const Rig& rig, const cl::Buffer& buffer);

}  // namespace clslice::bench
