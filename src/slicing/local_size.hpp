#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

struct GroupLimits {
  Count items = 1;        ///< In one group, at most.
  Triple sizes{1, 1, 1};  ///< Along each dimension, at most.
  Count multiple = 1;     ///< The SIMD width: other sizes leave lanes idle.
  Count compute_units = 1;
};

/// A local size that divides `global`, for a launch that gave none. Left to the driver it could differ per slice.
Triple choose_local_size(const Triple& global, const GroupLimits& limits);

}  // namespace clslice
