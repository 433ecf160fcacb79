// What measure() finds.
#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "bench/cpu_time.hpp"
#include "bench/launcher.hpp"
#include "bench/spread.hpp"
#include "clslice/statistics.hpp"
#include "probe/frame_waits.hpp"

namespace clslice::bench {

/// All the repeats of one mode.
struct Runs {
  std::vector<double> seconds;
  std::vector<double> enqueue_seconds;  ///< The part of each run that the caller spent in Workload::enqueue.
  CpuTime cpu;
  FrameWaits probe;
  Statistics slices;

  double median_seconds() const { return Spread(seconds).median; }

  double all_seconds() const { return std::accumulate(seconds.begin(), seconds.end(), 0.0); }

  // Of one core.
  double host_cpu_percent() const { return 100 * cpu.process / all_seconds(); }
  double clslice_cpu_percent() const { return 100 * cpu.clslice / all_seconds(); }
};

struct Comparison {
  std::optional<Runs> whole;
  std::optional<Runs> sliced;
  Duration budget{};
  Route route = Route::library;
  bool identical = true;  ///< Every run, of either mode, left the same bits.
  std::vector<std::string> warnings;

  /// Each sliced run against the whole run next to it. Needs both modes.
  Spread added_percent() const {
    std::vector<double> added(whole->seconds.size());
    for (std::size_t i = 0; i < added.size(); ++i) added[i] = 100 * (sliced->seconds[i] / whole->seconds[i] - 1);
    return Spread(added);
  }
};

}  // namespace clslice::bench
