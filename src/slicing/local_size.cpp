#include "slicing/local_size.hpp"

#include <algorithm>

namespace clslice {

Triple choose_local_size(const Triple& global, const GroupLimits& limits) {
  // Groups are what a launch is cut between, so a small launch gets small ones: a few for each compute unit.
  constexpr double groups_per_unit = 4;
  const double all_items =
      static_cast<double>(global[0]) * static_cast<double>(global[1]) * static_cast<double>(global[2]);
  const double even_share = all_items / (groups_per_unit * static_cast<double>(limits.compute_units));
  const auto most_items = static_cast<Count>(
      std::min(static_cast<double>(limits.items), std::max(even_share, static_cast<double>(limits.multiple))));

  // Fewest idle lanes first, then the largest, then the widest in x, which is usually contiguous in memory.
  const auto merit = [&](const Triple& size) {
    const Count items = size[0] * size[1] * size[2];
    const Count lanes = divide_up(items, limits.multiple) * limits.multiple;
    return Triple{items * 16 / lanes, items, size[0]};
  };
  Triple best{1, 1, 1};
  for (Count x = 1; x <= std::min(most_items, limits.sizes[0]); ++x) {
    if (global[0] % x != 0) continue;
    for (Count y = 1; y <= std::min({most_items / x, limits.sizes[1], global[1]}); ++y) {
      if (global[1] % y != 0) continue;
      for (Count z = 1; z <= std::min({most_items / (x * y), limits.sizes[2], global[2]}); ++z) {
        if (global[2] % z == 0 && merit({x, y, z}) > merit(best)) best = {x, y, z};
      }
    }
  }
  return best;
}

}  // namespace clslice
