#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

constexpr Count items_in(const Triple& size) { return size[0] * size[1] * size[2]; }

struct GroupLimits {
  Count items = 1;        ///< In one group, at most.
  Triple sizes{1, 1, 1};  ///< Along each dimension, at most.
  Count multiple = 1;     ///< The SIMD width: other sizes leave lanes idle.
  Count compute_units = 1;
};

/// A local size that divides `global`, for a launch that gave none. The driver might choose a different one for each
/// slice.
Triple choose_local_size(const Triple& global, const GroupLimits& limits);

/// The same, with at most `usual_items`. If every such size is too narrow in x to fill the SIMD lanes, as with a prime
/// global size, a larger and wider size is chosen.
Triple choose_wide_local_size(const Triple& global, const GroupLimits& limits, Count usual_items);

/// For a kernel whose results do not depend on the local size. If no good size divides `global`, the chosen size does
/// not divide it, and the groups at the far edges are short.
Triple choose_free_local_size(const Triple& global, const GroupLimits& limits);

}  // namespace clslice
