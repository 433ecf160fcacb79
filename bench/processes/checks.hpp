#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/processes/worker.hpp"

namespace clslice::bench {

/// A figure, and the range that it should be in.
struct Check {
  std::string key;  ///< In JSON.
  std::string label;
  double least;
  double most;
  double value;
  std::optional<double> without_arbiter{};  ///< Set where only the arbiter can bring it into range.
  std::string unit = "%";

  bool holds(double figure) const { return figure >= least && figure <= most; }
  bool is_met() const { return holds(value) && !(without_arbiter && holds(*without_arbiter)); }
};

struct Stage {
  const Rig& rig;
  std::deque<Worker>& workers;
  Duration run_time;
  std::size_t launch_groups;
  unsigned repeats;
};

struct Scene {
  std::string name;
  std::function<std::vector<Check>(const Stage&)> play;
};

inline constexpr std::size_t worker_count = 4;

std::vector<Scene> all_scenes();

}  // namespace clslice::bench
