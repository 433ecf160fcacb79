#include "bench/targets.hpp"

#include "bench/long_groups.hpp"
#include "bench/loops.hpp"

namespace clslice::bench {
namespace {

/// The median, over neighbouring runs, of the microseconds that slicing added to each launch.
double added_per_launch(const std::vector<double>& whole, const std::vector<double>& sliced, std::uint64_t launches) {
  std::vector<double> added(whole.size());
  for (std::size_t i = 0; i < added.size(); ++i)
    added[i] = 1e6 * (sliced[i] - whole[i]) / static_cast<double>(launches);
  return Spread(added).median;
}

std::optional<double> in_milliseconds(std::optional<double> budgets, Duration budget) {
  return budgets ? std::optional(*budgets * budget.count()) : std::nullopt;
}

}  // namespace

std::vector<Case> all_cases() {
  const Targets gpu{2, 1.25, 2, 10};
  const Targets cpu{8, 2, {}, {}};
  const Targets tiny_on_gpu{{}, 1.25, {}, {}, 3};
  const Targets tiny_on_cpu{{}, 2, {}, {}, 3};
  std::vector<Case> cases = {
      {"matmult", Duration(4), matmult_task, gpu, cpu},
      {"arithmetic", Duration(4), arithmetic_task, gpu, cpu},
      {"arithmetic-1ms", Duration(1), arithmetic_task, {3}, {}},
      {"long-wave", Duration(4), long_wave_task, {}, {}, true, Suspend::off},
      {"sgemm", Duration(4), sgemm_task, {3, 1.25}, {8, 2}},
      {"stream", Duration(4), stream_task, {5, 1.25}, {10, 2}},
      {"tiny", Duration(4), burst_task(false), tiny_on_gpu, tiny_on_cpu},
      {"tiny-events", Duration(4), burst_task(true), tiny_on_gpu, tiny_on_cpu},
      {"matmult-512", Duration(4), matmult_stream_task(512, 10000), {{}, 1.25}, {{}, 2}},
      {"matmult-1024", Duration(4), matmult_stream_task(1024, 1000), {{}, 1.25}, {{}, 2}},
      {"matmult-2048", Duration(4), matmult_stream_task(2048, 100), {{}, 1.25}, {{}, 2}},
  };
  for (Case& next : loop_cases()) cases.push_back(std::move(next));
  for (Case& next : long_group_cases()) cases.push_back(std::move(next));
  return cases;
}

CaseReport::CaseReport(const Case& measured, const Task& task, bool is_gpu, Comparison result)
    : name(measured.name),
      size(task.size),
      comparison(std::move(result)),
      warning_missing(measured.expects_warning && comparison.warnings.empty()) {
  const Targets& targets = is_gpu ? measured.on_gpu : measured.on_cpu;
  const Runs& sliced = *comparison.sliced;
  figures = {
      {"added_percent", "Added time", "%", comparison.added_percent().median, targets.added_percent},
      {"probe_p99_ms", "Probe p99", "ms", sliced.probe.percentile(99).count(),
       in_milliseconds(targets.probe_p99_budgets, comparison.budget)},
      {"probe_max_ms", "Probe longest wait", "ms", sliced.probe.longest().count(), {}},
      {"longest_slice_ms", "Longest slice", "ms", sliced.slices.longest_slice.count(),
       in_milliseconds(targets.longest_slice_budgets, comparison.budget)},
      {"clslice_cpu_percent", "CPU, clslice's thread", "%", sliced.clslice_cpu_percent(), {}},
      {"host_cpu_percent", "CPU, whole process", "%", sliced.host_cpu_percent(), targets.host_cpu_percent},
  };
  if (const std::optional<Duration> time = task.time_to_cancel ? task.time_to_cancel() : std::nullopt) {
    figures.push_back({"cancel_ms", "Longest cancel", "ms", time->count(), in_milliseconds(2, comparison.budget)});
  }
  if (task.tiny_launches == 0) return;
  const Runs& whole = *comparison.whole;
  figures.push_back({"added_enqueue_us", "Added to an enqueue", "us",
                     added_per_launch(whole.enqueue_seconds, sliced.enqueue_seconds, task.tiny_launches),
                     targets.added_enqueue_us});
  figures.push_back({"added_launch_us",
                     "Added to a launch",
                     "us",
                     added_per_launch(whole.seconds, sliced.seconds, task.tiny_launches),
                     {}});
}

}  // namespace clslice::bench
