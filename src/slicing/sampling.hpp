// Sampling: an order of work-groups in which each slice draws on the whole range, so that a size learnt from one slice
// also suits the next.
//
// The groups are divided into stripes of equal length, and successive *runs* of a few groups visit the stripes in turn.
// Each stripe is walked in ascending order, which keeps neighbours together. Each starts at a different point, so that
// the stripes of an image do not all reach the same column at once. The groups left over from the division come last.
// cl/prelude.cl has the same arithmetic. A launch that is repeated may get fewer stripes: see sizing/thinning.hpp.
#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

/// With 128 stripes, the cost can rise from one slice to the next by at most 1/128 of the cost of the most expensive
/// groups.
inline constexpr unsigned most_stripe_bits = 7;

/// The sampling for this launch on a device with this many compute units. It is off if the launch cannot be sampled, or
/// is too small to gain from it.
Sampling choose_sampling(const Geometry& launch, Count compute_units);

/// The linear index of the group at `position`, among `total`.
Count sampled_index(Count position, Count total, Sampling sampling);

/// The inverse.
Count sampled_position(Count index, Count total, Sampling sampling);

}  // namespace clslice
