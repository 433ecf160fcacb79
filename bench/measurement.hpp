#pragma once

#include <functional>

#include "bench/comparison.hpp"
#include "bench/probe.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

enum class Mode { sliced, whole, compare };

struct Plan : RunShape {
  Mode mode = Mode::compare;
  Options options;
  unsigned repeats = 1;  ///< Timed runs of each mode.

  /// Told the fraction of the whole plan that is done.
  std::function<void(double)> on_progress;
};

/// Poisons the output, and adds one run beside `probe` to `runs`.
void time_run(const Rig& rig, const Workload& workload, const RunShape& shape, Launcher& launcher, Probe& probe,
              Runs& runs);

/// Times `workload` beside `probe`. The workload's output is left as the last run wrote it.
Comparison measure(const Rig& rig, const Workload& workload, Probe& probe, const Plan& plan);

}  // namespace clslice::bench
