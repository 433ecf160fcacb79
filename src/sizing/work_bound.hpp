// Converts a bound on a work-item's operations into a bound on time, before anything has been measured. The rates are
// those of a slow board, so on most devices the times are far too long.
#pragma once

#include <algorithm>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// The time of one operation on a compute unit that is kept full.
inline constexpr Duration operation_time = std::chrono::nanoseconds(1);

/// The time of one operation within a work-item, where each operation may wait for the previous one.
inline constexpr Duration operation_latency = std::chrono::nanoseconds(20);

inline Duration time_bound(double item_work, const Geometry& launch, Count compute_units) {
  double items = 1;
  for (const Count size : launch.global) items *= static_cast<double>(size);
  const auto busy_units = static_cast<double>(std::clamp<Count>(launch.total_groups(), 1, compute_units));
  return std::max(item_work, 1.0) * std::max(operation_latency, operation_time * items / busy_units);
}

/// The most work-items that leave a group well within `budget`. It is a power of 8, since a driver may compile the
/// kernel again for each local size.
inline Count affordable_group_items(double item_work, Duration budget) {
  constexpr double groups_in_budget = 4;
  constexpr Count beyond_any_device = Count{1} << 15U;
  const double affordable = budget / groups_in_budget / (operation_time * item_work);
  Count items = 1;
  while (items < beyond_any_device && static_cast<double>(items * 8) <= affordable) items *= 8;
  return items;
}

}  // namespace clslice
