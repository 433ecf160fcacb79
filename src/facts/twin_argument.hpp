#pragma once

#include <array>
#include <cstdint>

#include "slicing/geometry.hpp"

namespace clslice {

/// The last argument of a rewritten twin, a uint16 there. Its slices have real offsets and ids below `id_limit`.
struct TwinArgument {
  using Words = std::array<std::uint32_t, 4>;  ///< One for each dimension, and one unused.

  Words first_group{};  ///< Of the slice. The others describe the whole launch.
  Words groups{};
  Words global_size{};
  Words global_offset{};
};

inline TwinArgument twin_argument(const Geometry& launch, const Geometry& slice) {
  TwinArgument argument;
  for (unsigned d = 0; d < 3; ++d) {
    argument.first_group[d] = static_cast<std::uint32_t>((slice.offset[d] - launch.offset[d]) / launch.local[d]);
    argument.groups[d] = static_cast<std::uint32_t>(launch.groups(d));
    argument.global_size[d] = static_cast<std::uint32_t>(launch.global[d]);
    argument.global_offset[d] = static_cast<std::uint32_t>(launch.offset[d]);
  }
  return argument;
}

}  // namespace clslice
