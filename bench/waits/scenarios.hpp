#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/waits/activity.hpp"

namespace clslice::bench {

/// What a scenario is there to measure.
enum class Subject {
  probe_wait,
  host_cpu,
  added_time,
  growth,
  first_run,         ///< Of a process, with clslice's cache empty.
  first_run_cached,  ///< The same, with the cache that an earlier process left.
};

/// Upper limits on the sliced side. A figure without one is only reported.
struct WaitTargets {
  std::optional<double> added_percent = {};
  std::optional<double> cpu_percent = {};
  std::optional<double> added_cpu_points = {};
  std::optional<double> added_ms = {};
  std::optional<double> added_percent_on_cpu = {};  ///< In place of the first, on a CPU device.
};

struct Scenario {
  std::string name;
  Subject subject;
  WaitTargets targets;
  std::function<std::string(const Sizes&)> describe;
  std::function<std::unique_ptr<Activity>(const Rig&, const Sizes&)> make_activity;
};

/// *Growth* is how many times longer a run takes when it has this many times the launches.
inline constexpr unsigned growth_scale = 10;

std::vector<Scenario> all_scenarios();

}  // namespace clslice::bench
