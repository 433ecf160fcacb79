#include "bench/measurement.hpp"

#include <mutex>

#include "bench/clock.hpp"
#include "bench/slice_totals.hpp"
#include "bench/transfer.hpp"

namespace clslice::bench {

void time_run(const Rig& rig, const Workload& workload, const RunShape& shape, Launcher& launcher, Probe& probe,
              Runs& runs) {
  poison(rig, workload.output());
  if (const cl::Buffer scratch = workload.scratch(); scratch() != nullptr) poison(rig, scratch);
  const CpuTime cpu_before = CpuTime::now();
  FrameLoop frames(probe, runs.probe);
  const Clock::time_point start = Clock::now();
  Duration enqueueing{};
  for (std::uint64_t i = 1; i <= shape.iterations; ++i) {
    const Clock::time_point before = Clock::now();
    workload.enqueue(launcher);
    enqueueing += since(before);
    if (shape.waits_after_each || i == shape.iterations) accumulate(runs.slices, launcher.finish());
  }
  runs.seconds.push_back(in_seconds(since(start)));
  runs.enqueue_seconds.push_back(in_seconds(enqueueing));
  frames.stop();
  const CpuTime cpu_after = CpuTime::now();
  runs.cpu.process += cpu_after.process - cpu_before.process;
  runs.cpu.clslice += cpu_after.clslice - cpu_before.clslice;
}

Comparison measure(const Rig& rig, const Workload& workload, Probe& probe, const Plan& plan) {
  Comparison result;
  result.route = plan.route;
  result.budget = Dispatcher(plan.options).budget(rig.device);

  std::mutex warnings_mutex;
  Options options = plan.options;
  options.on_warning = [&](const std::string& warning) {
    const std::lock_guard lock(warnings_mutex);
    result.warnings.push_back(warning);
    if (plan.options.on_warning) plan.options.on_warning(warning);
  };

  WholeLauncher whole(rig);
  const std::unique_ptr<Launcher> sliced = make_sliced_launcher(rig, options, plan.route);
  std::vector<std::pair<Launcher*, Runs*>> modes;
  if (plan.mode != Mode::sliced) modes.emplace_back(&whole, &result.whole.emplace());
  if (plan.mode != Mode::whole) modes.emplace_back(sliced.get(), &result.sliced.emplace());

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
      time_run(rig, workload, plan, *launcher, probe, *runs);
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
