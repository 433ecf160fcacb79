#pragma once

#include <array>
#include <cstdint>

namespace clslice {

/// 64 bits on every host: a 32-bit size_t holds each of a launch's sizes, but not their product.
using Count = std::uint64_t;
using Triple = std::array<Count, 3>;

constexpr Count divide_up(Count value, Count divisor) { return value / divisor + (value % divisor != 0 ? 1 : 0); }

/// A box of work-groups of the same size. A uniform launch is one region. A non-uniform launch has up to seven more,
/// along its far edges, because one enqueue cannot mix group sizes freely.
struct Region {
  unsigned edges = 0;  ///< Bit d is set if these are the short last groups of dimension d.
  Count start = 0;     ///< The position of its first group.
  Triple groups{};

  bool is_short(unsigned dimension) const { return (edges >> dimension & 1U) != 0; }
  Count size() const { return groups[0] * groups[1] * groups[2]; }
};

/// The order of slicing/sampling.hpp: runs of 2^run_bits groups, from 2^stripe_bits stripes. One stripe is ascending
/// order.
struct Sampling {
  unsigned run_bits = 0;  ///< Even, and at most 6.
  unsigned stripe_bits = 0;

  constexpr bool is_on() const { return stripe_bits != 0; }
  constexpr Count stripes() const { return Count{1} << stripe_bits; }

  /// The number of consecutive positions that visit each stripe once.
  constexpr Count round_groups() const { return stripes() << run_bits; }
};

/// An NDRange. Unused dimensions have size 1 and offset 0.
///
/// Its groups run in order of *position*: region by region, and within one by ascending x, then y, then z,
/// unless it is sampled.
struct Geometry {
  unsigned dimensions = 1;
  Triple offset{0, 0, 0};
  Triple global{1, 1, 1};
  Triple local{1, 1, 1};
  Sampling sampling{};

  Count full_groups(unsigned dimension) const { return global[dimension] / local[dimension]; }
  Count short_size(unsigned dimension) const { return global[dimension] % local[dimension]; }
  Count groups(unsigned dimension) const { return divide_up(global[dimension], local[dimension]); }
  Count total_groups() const { return groups(0) * groups(1) * groups(2); }
  bool is_uniform() const { return short_size(0) == 0 && short_size(1) == 0 && short_size(2) == 0; }

  Region region_at(Count position) const;
  Count position_of(const Triple& group) const;

  /// The size of each of the region's groups.
  Triple group_size(const Region& region) const;
};

/// The most groups in a launch. It keeps every product of group counts inside a Count.
inline constexpr Count most_groups = Count{1} << 62U;

/// Whether total_groups() would be at most `most_groups`.
bool is_countable(const Geometry& geometry);

/// NVIDIA's driver silently truncates offsets to signed 32 bits, so every enqueue of ours keeps its global ids below
/// this.
inline constexpr Count id_limit = Count{1} << 31U;

/// Cuts by plain global offset: the largest box of at most `limit` groups that starts at `position` and covers
/// consecutive positions. It has fewer groups than asked where a row or a plane ends.
Geometry offset_slice(const Geometry& launch, Count position, Count limit);

}  // namespace clslice
