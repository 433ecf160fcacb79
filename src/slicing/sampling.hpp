// The order in which each slice samples the whole range, so that a size learnt on one slice holds for the next.
//
// The groups are divided into stripes of equal length, and successive positions visit the stripes in turn. Each stripe
// is walked upwards, which keeps neighbours together, from a start of its own, so that the stripes of a picture do not
// all cross one column at once. The few groups that fill no stripe come last. cl/prelude.cl has the same arithmetic.
#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

/// The cost can then rise from one slice to the next by no more than this fraction of the dearest groups' cost.
inline constexpr Count stripes = 128;

/// Whether the launch can be sampled, and is large enough to gain from it.
bool can_sample(const Geometry& launch);

/// The linear index of the group at `position`, among `total`.
Count sampled_index(Count position, Count total);

/// The inverse.
Count sampled_position(Count index, Count total);

}  // namespace clslice
