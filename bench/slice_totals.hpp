#pragma once

#include <algorithm>

#include "clslice/statistics.hpp"

namespace clslice::bench {

/// Adds a later job's statistics to `total`. Its estimates replace the earlier ones, since they rest on more readings.
inline void accumulate(Statistics& total, const Statistics& later) {
  if (later.slices == 0) return;
  const Statistics earlier = total;
  total = later;
  if (earlier.slices == 0) return;
  total.slices += earlier.slices;
  total.device_time += earlier.device_time;
  total.shortest_slice = std::min(earlier.shortest_slice, later.shortest_slice);
  total.longest_slice = std::max(earlier.longest_slice, later.longest_slice);
  total.wave_exceeds_budget = earlier.wave_exceeds_budget || later.wave_exceeds_budget;
}

}  // namespace clslice::bench
