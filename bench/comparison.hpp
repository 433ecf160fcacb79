// What measure() finds.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "clslice/statistics.hpp"
#include "probe/frame_waits.hpp"

namespace clslice::bench {

struct Spread {
  /// `values` is not empty.
  explicit Spread(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    least = values.front();
    median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    most = values.back();
  }

  double least;
  double median;
  double most;
};

/// All the repeats of one mode.
struct Runs {
  std::vector<double> seconds;
  double cpu_seconds = 0;
  FrameWaits probe;
  Statistics slices;

  double median_seconds() const { return Spread(seconds).median; }

  /// Of one core.
  double host_cpu_percent() const {
    double wall_seconds = 0;
    for (const double run : seconds) wall_seconds += run;
    return 100 * cpu_seconds / wall_seconds;
  }
};

struct Comparison {
  std::optional<Runs> whole;
  std::optional<Runs> sliced;
  Duration budget{};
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
