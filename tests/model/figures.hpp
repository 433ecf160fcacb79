// What the tests read from a simulated machine's log.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "sim/machine.hpp"

namespace clslice::sim {

/// So many waves of the default machine.
inline Geometry waves(Count count) { return groups(16 * count); }

/// On the default machine it does 160 groups a millisecond.
inline KernelCode quick_kernel() { return uniform(Duration(0.1)); }

/// The range on which quick_kernel() takes so long.
inline Geometry lasting(Count milliseconds) { return groups(160 * milliseconds); }

/// The times in milliseconds of the enqueues that started at `since` or later.
inline std::vector<double> slice_times(const Machine& machine, Time since = {}) {
  std::vector<double> times;
  for (const KernelRun& run : machine.log()) {
    if (run.start >= since) times.push_back(run.time().count());
  }
  return times;
}

inline double longest_slice(const Machine& machine, Time since = {}) {
  const std::vector<double> times = slice_times(machine, since);
  return times.empty() ? 0 : *std::max_element(times.begin(), times.end());
}

inline std::ptrdiff_t slices_over(double milliseconds, const Machine& machine) {
  const std::vector<double> times = slice_times(machine);
  return std::count_if(times.begin(), times.end(), [&](double time) { return time > milliseconds; });
}

/// Lets `time` pass, and returns the fraction of it for which the device was busy.
inline double load_over(Duration time, Machine& machine) {
  const Duration before = machine.driver.cores.busy_time();
  machine.run_for(time);
  return (machine.driver.cores.busy_time() - before) / time;
}

}  // namespace clslice::sim

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
