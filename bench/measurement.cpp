#include "bench/measurement.hpp"

#include <ctime>
#include <mutex>

#include "bench/clock.hpp"
#include "bench/slice_totals.hpp"
#include "bench/transfer.hpp"

namespace clslice::bench {
namespace {

// std::clock wraps after 36 minutes on 32-bit systems.
double process_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void time_one_run(const Workload& workload, std::uint64_t iterations, Launcher& launcher, Probe& probe, Runs& runs) {
  FrameLoop frames(probe, runs.probe);
  const double cpu_before = process_cpu_seconds();
  const Clock::time_point start = Clock::now();
  for (std::uint64_t i = 0; i < iterations; ++i) workload.enqueue(launcher);
  accumulate(runs.slices, launcher.finish());
  runs.seconds.push_back(in_seconds(since(start)));
  runs.cpu_seconds += process_cpu_seconds() - cpu_before;
  frames.stop();
}

}  // namespace

Comparison measure(const Rig& rig, const Workload& workload, Probe& probe, const Plan& plan) {
  Comparison result;
  result.budget = Dispatcher(plan.options).budget(rig.device);

  std::mutex warnings_mutex;
  Options options = plan.options;
  options.on_warning = [&](const std::string& warning) {
    const std::lock_guard lock(warnings_mutex);
    result.warnings.push_back(warning);
    if (plan.options.on_warning) plan.options.on_warning(warning);
  };

  WholeLauncher whole(rig);
  SlicedLauncher sliced(rig, options);
  std::vector<std::pair<Launcher*, Runs*>> modes;
  if (plan.mode != Mode::sliced) modes.emplace_back(&whole, &result.whole.emplace());
  if (plan.mode != Mode::whole) modes.emplace_back(&sliced, &result.sliced.emplace());

  probe.draw_frame();
  const auto all_runs = static_cast<double>(modes.size()) * plan.repeats;
  double runs_done = 0;
  for (const auto& [launcher, runs] : modes) {
    workload.warm_up(*launcher);
    launcher->finish();
    launcher->on_progress = [&](double launches) {
      const double part_of_run = std::min(launches / static_cast<double>(plan.iterations), 1.0);
      if (plan.on_progress) plan.on_progress((runs_done + part_of_run) / all_runs);
    };
  }

  std::optional<std::size_t> first_digest;
  for (unsigned repeat = 0; repeat < plan.repeats; ++repeat) {
    for (const auto& [launcher, runs] : modes) {
      poison(rig, workload.output());
      time_one_run(workload, plan.iterations, *launcher, probe, *runs);
      ++runs_done;
      if (all_runs == 1) break;
      const std::size_t this_digest = digest(rig, workload.output());
      if (!first_digest) first_digest = this_digest;
      if (this_digest != first_digest) result.identical = false;
    }
    // The modes take turns at going first, so that a drifting clock favours neither.
    std::reverse(modes.begin(), modes.end());
  }
  const std::lock_guard lock(warnings_mutex);
  return result;
}

}  // namespace clslice::bench
