#include "sim/mali/scenario.hpp"

#include <algorithm>

namespace clslice::sim {
namespace {

constexpr Duration frame_time{4};
constexpr Duration clock_swing_period{500};

void swing_clock(Driver& sim, bool is_low) {
  const std::vector<double>& steps = sim.hardware.scaling->megahertz;
  sim.governor.cap(is_low ? steps.front() : steps.back());
  sim.agenda.after(clock_swing_period, [&sim, is_low] { swing_clock(sim, !is_low); });
}

std::vector<Launched> run_directly(Machine& machine, cl_kernel kernel, const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Count total = workload.range.total_groups();
  const Count cut = scenario.method == Method::queued_at_once ? machine.driver.hardware.wave_groups() : total;
  std::vector<Launched> launches;
  for (unsigned i = 0; i < workload.launches; ++i) {
    for (Count position = 0; position < total; position += launches.back().range.total_groups()) {
      launches.push_back(machine.enqueue(kernel, offset_slice(workload.range, position, cut)));
    }
    if (workload.waits_for_each) machine.finish();
  }
  machine.finish();
  return launches;
}

std::vector<Launched> run_through_clslice(Machine& machine, cl_kernel kernel, const Workload& workload) {
  std::vector<Launched> launches;
  for (unsigned i = 0; i < workload.launches; ++i) {
    launches.push_back(machine.submit(kernel, workload.range));
    if (workload.waits_for_each) machine.finish();
  }
  machine.finish();
  return launches;
}

}  // namespace

Observation observe(const Scenario& scenario) {
  Setup setup = rk3288(scenario.kernel_driver);
  setup.hardware.kills_silently = scenario.kills_silently;
  Machine machine(setup);
  cl_kernel kernel = machine.add_kernel("work", uniform(scenario.workload.group_time));
  const Compositor& compositor = machine.add_compositor(frame_time);
  if (scenario.swings_clock) swing_clock(machine.driver, false);

  const Time start = machine.now();
  const std::vector<Launched> launches = scenario.method == Method::clslice
                                             ? run_through_clslice(machine, kernel, scenario.workload)
                                             : run_directly(machine, kernel, scenario);
  Observation seen;
  seen.time = machine.now() - start;
  seen.frames_per_second = compositor.frames_per_second();
  seen.longest_frame_wait = compositor.longest_wait();
  seen.compute_fraction = machine.driver.cores.compute_time() / (seen.time - compositor.device_time());
  seen.hard_stops = machine.driver.slot.hard_stops();
  seen.is_complete = std::all_of(launches.begin(), launches.end(), std::mem_fn(&Launched::ran_once));
  seen.messages = machine.warnings;

  if (scenario.method != Method::clslice) {
    const auto has_failed = [](const KernelRun& run) { return run.status != CL_COMPLETE; };
    seen.reported_failure = std::any_of(machine.log().begin(), machine.log().end(), has_failed);
    return seen;
  }
  for (const Launched& launch : launches) {
    seen.wave_exceeds_budget |= launch.job->statistics().wave_exceeds_budget;
    const std::optional<Error> error = launch.job->error();
    if (error && !std::exchange(seen.reported_failure, true)) seen.messages.emplace_back(error->what());
  }
  return seen;
}

std::vector<Scenario> mali_scenarios() {
  constexpr MaliDriver kbase = MaliDriver::kbase;
  constexpr MaliDriver panfrost = MaliDriver::panfrost;
  std::vector<Scenario> scenarios;
  for (const Workload& workload :
       {sgemm(1024, 35), sgemm(1024, 17), sgemm(2048, 35), sgemm(2048, 17), short_kernels(Duration(0.5))}) {
    scenarios.push_back({kbase, workload, Method::unsliced});
    if (workload.waits_for_each) scenarios.push_back({kbase, workload, Method::queued_at_once});
    scenarios.push_back({kbase, workload, Method::clslice});
    scenarios.push_back({kbase, workload, Method::clslice, true});
  }
  for (const Method method : {Method::unsliced, Method::clslice})
    scenarios.push_back({panfrost, sgemm(2048, 17), method});
  for (const MaliDriver kernel_driver : {kbase, panfrost}) {
    for (const Method method : {Method::unsliced, Method::clslice}) {
      for (const bool is_silent : {false, true})
        scenarios.push_back({kernel_driver, long_group(), method, false, is_silent});
    }
  }
  return scenarios;
}

}  // namespace clslice::sim
