#include "slicing/local_size.hpp"

#include <algorithm>
#include <vector>

namespace clslice {
namespace {

// A launch can be cut only between groups, so a small launch gets small groups: a few for each compute unit.
Count most_items_for(const Triple& global, const GroupLimits& limits) {
  constexpr double groups_per_unit = 4;
  const double all_items =
      static_cast<double>(global[0]) * static_cast<double>(global[1]) * static_cast<double>(global[2]);
  const double even_share = all_items / (groups_per_unit * static_cast<double>(limits.compute_units));
  return static_cast<Count>(
      std::min(static_cast<double>(limits.items), std::max(even_share, static_cast<double>(limits.multiple))));
}

std::vector<Count> divisors_of(Count size, Count most) {
  std::vector<Count> divisors;
  for (Count low = 1; low <= most && low * low <= size; ++low) {
    if (size % low != 0) continue;
    divisors.push_back(low);
    if (size / low <= most) divisors.push_back(size / low);
  }
  return divisors;
}

Count sixteenths_of_lanes(Count items, const GroupLimits& limits) {
  return items * 16 / (divide_up(items, limits.multiple) * limits.multiple);
}

}  // namespace

Triple choose_local_size(const Triple& global, const GroupLimits& limits) {
  const Count most_items = most_items_for(global, limits);
  // Fewest idle lanes first, then the largest, then the widest in x, which is usually contiguous in memory.
  const auto merit = [&](const Triple& size) {
    return Triple{sixteenths_of_lanes(items_in(size), limits), items_in(size), size[0]};
  };
  if (most_items != 0 && most_items % limits.multiple == 0 && most_items <= limits.sizes[0] &&
      global[0] % most_items == 0)
    return {most_items, 1, 1};

  std::array<std::vector<Count>, 3> sizes;
  for (unsigned d = 0; d < 3; ++d) sizes[d] = divisors_of(global[d], std::min(most_items, limits.sizes[d]));
  Triple best{1, 1, 1};
  for (const Count x : sizes[0]) {
    for (const Count y : sizes[1]) {
      for (const Count z : sizes[2]) {
        if (x * y * z <= most_items && merit({x, y, z}) > merit(best)) best = {x, y, z};
      }
    }
  }
  return best;
}

Triple choose_wide_local_size(const Triple& global, const GroupLimits& limits, Count usual_items) {
  GroupLimits usual = limits;
  usual.items = std::min(limits.items, usual_items);
  const Triple size = choose_local_size(global, usual);
  if (size[0] >= std::min(limits.multiple, global[0])) return size;
  const Triple larger = choose_local_size(global, limits);
  return larger[0] >= limits.multiple ? larger : size;
}

Triple choose_free_local_size(const Triple& global, const GroupLimits& limits) {
  Count room = 1;
  while (2 * room <= most_items_for(global, limits)) room *= 2;
  Triple ragged{};
  for (unsigned d = 0; d < 3; ++d) {
    ragged[d] = std::clamp<Count>(global[d], 1, std::min(room, limits.sizes[d]));
    room /= ragged[d];
  }

  // Short groups take slices of their own, and a driver may compile the kernel again for them.
  constexpr Count most_shrinking = 4;
  constexpr Count most_idle_sixteenths = 2;
  const Triple even = choose_local_size(global, limits);
  const bool is_good = items_in(even) * most_shrinking >= items_in(ragged) && even[0] * most_shrinking >= ragged[0] &&
                       sixteenths_of_lanes(items_in(even), limits) + most_idle_sixteenths >=
                           sixteenths_of_lanes(items_in(ragged), limits);
  return is_good ? even : ragged;
}

}  // namespace clslice
