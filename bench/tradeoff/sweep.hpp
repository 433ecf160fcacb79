#pragma once

#include <functional>

#include "bench/tradeoff/results.hpp"

namespace clslice::bench {

struct SweepPlan {
  std::vector<Duration> budgets{Duration(0.5), Duration(1), Duration(2), Duration(4), Duration(8), Duration(16)};
  unsigned repeats = 3;
  bool runs_known_methods = true;  ///< The whole launch runs in any case.

  /// Told the fraction that is done.
  std::function<void(double)> on_progress;
};

/// Fills in the points. Every setting runs once, the whole launch first. The settings that may be the best of their
/// method then run again, in turn, until they have all their repeats.
void run_sweep(Sweep& sweep, const SweepPlan& plan, const std::function<Sample(const Setting&)>& run);

/// The correct finalists of other methods that are both more responsive and faster than `ours`, each by more than the
/// wider of the two ranges over the repeats.
std::vector<const Point*> points_that_beat(const Sweep& sweep, const Point& ours);

}  // namespace clslice::bench
