// The order in which each slice samples the whole range, so that a size learnt on one slice holds for the next.
//
// The groups are divided into stripes of equal length, and successive *runs* of a few groups visit the stripes in turn.
// Each stripe is walked upwards, which keeps neighbours together, from a start of its own, so that the stripes of a
// picture do not all cross one column at once. What fills no stripe comes last. cl/prelude.cl has the same arithmetic.
// A launch that is repeated may get fewer stripes: see sizing/thinning.hpp.
#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

/// With 128 stripes, the cost can rise from one slice to the next by no more than 1/128 of the dearest groups' cost.
inline constexpr unsigned most_stripe_bits = 7;

/// For the launch on such a device: none if it cannot be sampled, or is too small to gain from it.
Sampling choose_sampling(const Geometry& launch, Count compute_units);

/// The linear index of the group at `position`, among `total`.
Count sampled_index(Count position, Count total, Sampling sampling);

/// The inverse.
Count sampled_position(Count index, Count total, Sampling sampling);

}  // namespace clslice
