// The order in which each slice samples the whole range, so that a size learnt on one slice holds for the next.
//
// The groups are divided into stripes of equal length, and successive *runs* of a few groups visit the stripes in turn.
// Each stripe is walked upwards, which keeps neighbours together, from a start of its own, so that the stripes of a
// picture do not all cross one column at once. What fills no stripe comes last. cl/prelude.cl has the same arithmetic.
#pragma once

#include "slicing/geometry.hpp"

namespace clslice {

/// The cost can then rise from one slice to the next by no more than this fraction of the dearest groups' cost.
inline constexpr Count stripes = 128;

/// The launch's Geometry::run_bits on such a device: zero if it cannot be sampled, or is too small to gain from it.
unsigned choose_run_bits(const Geometry& launch, Count compute_units);

/// The positions that visit each stripe once.
inline Count round_groups(unsigned run_bits) { return stripes << run_bits; }

/// The linear index of the group at `position`, among `total`.
Count sampled_index(Count position, Count total, unsigned run_bits);

/// The inverse.
Count sampled_position(Count index, Count total, unsigned run_bits);

}  // namespace clslice
