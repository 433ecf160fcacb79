#pragma once

#include <cstdint>
#include <functional>

#include "bench/comparison.hpp"
#include "bench/probe.hpp"
#include "bench/workload.hpp"

namespace clslice::bench {

enum class Mode { sliced, whole, compare };

struct Plan {
  Mode mode = Mode::compare;
  Options options;
  std::uint64_t iterations = 1;  ///< In each timed run.
  unsigned repeats = 1;          ///< Timed runs of each mode.

  /// Told the fraction of the whole plan that is done.
  std::function<void(double)> on_progress;
};

/// Times `workload` beside `probe`. The workload's output is left as the last run wrote it.
Comparison measure(const Rig& rig, const Workload& workload, Probe& probe, const Plan& plan);

}  // namespace clslice::bench
