#include "bench/waits/results.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <functional>

#include "bench/waits/side.hpp"
#include "core/errors.hpp"

namespace clslice::bench {
namespace {

constexpr double probe_target_in_budgets = 2;
constexpr double growth_target = 1.2 * growth_scale;

/// The samples of one trial. Those with the same index were taken one after the other.
struct Samples {
  std::vector<Sample> plain;
  std::vector<Sample> sliced;
};

class Sides {
 public:
  Sides(const std::string& device, const std::string& scenario, const Sizes& sizes, const std::string& cache = "")
      : plain_(device, scenario, sizes, false), sliced_(device, scenario, sizes, true, cache) {
    plain_.wait_until_ready();
    sliced_.wait_until_ready();
  }

  /// The sides take turns to go first, so that a drift in the device's speed favours neither.
  void sample(const Trial& trial, Samples& samples) {
    const bool is_plain_first = samples.plain.size() % 2 == 0;
    if (is_plain_first) samples.plain.push_back(plain_.run(trial));
    samples.sliced.push_back(sliced_.run(trial));
    if (!is_plain_first) samples.plain.push_back(plain_.run(trial));
    are_exact_ = are_exact_ && samples.plain.back().is_exact && samples.sliced.back().is_exact;
  }

  bool are_exact() const { return are_exact_; }

 private:
  Side plain_;
  Side sliced_;
  bool are_exact_ = true;
};

template <class Combine>
Spread pairwise(const std::vector<Sample>& first, const std::vector<Sample>& second, Combine combine) {
  std::vector<double> values(first.size());
  std::transform(first.begin(), first.end(), second.begin(), values.begin(), combine);
  return Spread(values);
}

Spread spread_of(const std::vector<Sample>& samples, double Sample::*field) {
  std::vector<double> values(samples.size());
  std::transform(samples.begin(), samples.end(), values.begin(), std::mem_fn(field));
  return Spread(values);
}

WaitFigure of_both(const char* key, const char* label, const char* unit, const Samples& samples, double Sample::*field,
                   std::optional<double> target = {}) {
  return {key, label, unit, spread_of(samples.plain, field), spread_of(samples.sliced, field), target};
}

WaitFigure added_time(const char* key, const char* label, const Samples& samples, std::optional<double> target) {
  const auto added = [](const Sample& plain, const Sample& sliced) {
    return 100 * (sliced.milliseconds / plain.milliseconds - 1);
  };
  return {key, label, "%", {}, pairwise(samples.plain, samples.sliced, added), target};
}

WaitFigure added_cpu(const Samples& samples, std::optional<double> target) {
  const auto added = [](const Sample& plain, const Sample& sliced) { return sliced.cpu_percent - plain.cpu_percent; };
  return {"added_cpu_points", "Added CPU", "points", {}, pairwise(samples.plain, samples.sliced, added), target};
}

WaitFigure growth(const Samples& few, const Samples& many) {
  const auto ratio = [](const Sample& before, const Sample& after) { return after.milliseconds / before.milliseconds; };
  return {
      "growth",     "Growth", "times", pairwise(few.plain, many.plain, ratio), pairwise(few.sliced, many.sliced, ratio),
      growth_target};
}

class ScratchCache {
 public:
  ScratchCache() {
    if (mkdtemp(path_.data()) == nullptr) throw failure(0, "cannot make {}: {}", path_, std::strerror(errno));
  }
  ~ScratchCache() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchCache(const ScratchCache&) = delete;
  ScratchCache& operator=(const ScratchCache&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "clslice-waits-XXXXXX";
};

// The untimed first pair fills the driver's own cache, so the build is quick and hides little of clslice's work.
ScenarioResult compare_first_runs(const Scenario& scenario, const std::string& device, const Sizes& sizes,
                                  unsigned repeats) {
  std::optional<ScratchCache> cache;
  Samples untimed;
  Samples timed;
  bool are_exact = true;
  for (unsigned i = 0; i <= repeats; ++i) {
    if (!cache || scenario.subject == Subject::first_run) cache.emplace();
    Sides sides(device, scenario.name, sizes, cache->path());
    sides.sample({}, i == 0 ? untimed : timed);
    are_exact = are_exact && sides.are_exact();
  }
  const auto added = [](const Sample& plain, const Sample& sliced) { return sliced.milliseconds - plain.milliseconds; };
  return {scenario.name,
          scenario.describe(sizes),
          {of_both("time_ms", "Time", "ms", timed, &Sample::milliseconds),
           {"added_ms", "Added time", "ms", {}, pairwise(timed.plain, timed.sliced, added), scenario.targets.added_ms}},
          are_exact};
}

}  // namespace

ScenarioResult compare_sides(const Scenario& scenario, const std::string& device, const Sizes& sizes,
                             unsigned repeats) {
  if (scenario.subject == Subject::first_run || scenario.subject == Subject::first_run_cached)
    return compare_first_runs(scenario, device, sizes, repeats);
  const bool has_probe = scenario.subject == Subject::probe_wait;
  Sides sides(device, scenario.name, sizes);
  Samples first;
  Samples alone;
  Samples probed;
  Samples scaled;
  sides.sample({has_probe}, first);
  for (unsigned i = 0; i < repeats; ++i) {
    sides.sample({}, alone);
    if (has_probe) sides.sample({true}, probed);
    if (scenario.subject == Subject::growth) sides.sample({false, growth_scale}, scaled);
  }

  const WaitTargets& targets = scenario.targets;
  std::vector<WaitFigure> figures{of_both("time_ms", "Time", "ms", alone, &Sample::milliseconds),
                                  added_time("added_percent", "Added time", alone, targets.added_percent)};
  if (has_probe) {
    figures.push_back(added_time("probed_added_percent", "Added time with the probe", probed, targets.added_percent));
    figures.push_back(of_both("probe_max_ms", "Probe's longest wait", "ms", probed, &Sample::probe_ms,
                              probe_target_in_budgets * sizes.budget.count()));
    figures.push_back(of_both("first_probe_max_ms", "The same in the first run", "ms", first, &Sample::probe_ms));
  }
  if (scenario.subject == Subject::growth) {
    figures.push_back(of_both("scaled_time_ms", "Time of the larger number", "ms", scaled, &Sample::milliseconds));
    figures.push_back(growth(alone, scaled));
  }
  figures.push_back(
      of_both("cpu_percent", "CPU, whole process", "%", alone, &Sample::cpu_percent, targets.cpu_percent));
  if (scenario.subject == Subject::host_cpu) figures.push_back(added_cpu(alone, targets.added_cpu_points));
  return {scenario.name, scenario.describe(sizes), figures, sides.are_exact()};
}

}  // namespace clslice::bench
