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

std::vector<Launched> run_workload(Machine& machine, const Workload& workload, Method method) {
  const Count iterations = workload.iterations;
  KernelCode code = iterations == 0 ? uniform(workload.group_time)
                                    : marked_loop(workload.group_time / static_cast<double>(iterations), iterations);
  code.is_marked = workload.is_marked;
  cl_kernel kernel = machine.add_kernel("work", code);
  const Geometry& range = workload.range;
  std::vector<Launched> launches;
  for (unsigned count = 1; count <= workload.launches; ++count) {
    if (method == Method::unsliced) launches.push_back(machine.enqueue(kernel, range));
    if (method == Method::library) launches.push_back(machine.submit(kernel, range));
    if (method == Method::layer) launches.push_back(machine.stream(kernel, range));
    if (method == Method::queued_at_once) {
      for (Count position = 0; position < range.total_groups(); position += launches.back().range.total_groups()) {
        launches.push_back(
            machine.enqueue(kernel, offset_slice(range, position, machine.driver.hardware.wave_groups())));
      }
    }
    if (count % workload.launches_per_wait == 0 || count == workload.launches) machine.finish();
  }
  return launches;
}

}  // namespace

Observation observe(const Scenario& scenario) {
  Setup setup = rk3288(scenario.kernel_driver);
  setup.hardware.kills_silently = scenario.kills_silently;
  Machine machine(setup);
  const Compositor& compositor = machine.add_compositor(frame_time);
  if (scenario.swings_clock) swing_clock(machine.driver, false);

  const Time start = machine.now();
  const std::vector<Launched> launches = run_workload(machine, scenario.workload, scenario.method);
  Observation seen;
  seen.time = machine.now() - start;
  seen.frames_per_second = compositor.frames_per_second();
  seen.longest_frame_wait = compositor.longest_wait();
  seen.compute_fraction = machine.driver.cores.compute_time() / (seen.time - compositor.device_time());
  seen.hard_stops = machine.driver.slot.hard_stops();
  seen.is_complete = std::all_of(launches.begin(), launches.end(), std::mem_fn(&Launched::ran_once));
  seen.messages = machine.warnings;

  for (const Launched& launch : launches) {
    if (!launch.job) continue;
    seen.wave_exceeds_budget |= launch.job->statistics().wave_exceeds_budget;
    const std::optional<Error> error = launch.job->error();
    if (error && !std::exchange(seen.reported_failure, true)) seen.messages.emplace_back(error->what());
  }
  if (!launches.front().job) {
    const auto has_failed = [](const KernelRun& run) { return run.status != CL_COMPLETE; };
    seen.reported_failure = std::any_of(machine.log().begin(), machine.log().end(), has_failed);
  }
  return seen;
}

std::vector<Scenario> mali_scenarios() {
  constexpr MaliDriver kbase = MaliDriver::kbase;
  constexpr MaliDriver panfrost = MaliDriver::panfrost;
  std::vector<Scenario> scenarios;
  for (const Workload& workload : {sgemm(1024, 35), sgemm(1024, 17), sgemm(2048, 35), sgemm(2048, 17)}) {
    for (const Method method : {Method::unsliced, Method::queued_at_once, Method::library}) {
      scenarios.push_back({kbase, workload, method});
    }
    scenarios.push_back({kbase, workload, Method::library, true});
  }
  for (const Workload& workload : {short_kernels(Duration(0.2)), short_kernels(Duration(1))}) {
    for (const Method method : {Method::unsliced, Method::library, Method::layer}) {
      scenarios.push_back({kbase, workload, method});
    }
    scenarios.push_back({kbase, workload, Method::layer, true});
  }
  for (const Method method : {Method::unsliced, Method::library})
    scenarios.push_back({panfrost, sgemm(2048, 17), method});
  for (const MaliDriver kernel_driver : {kbase, panfrost}) {
    for (const Method method : {Method::unsliced, Method::library}) {
      for (const bool is_silent : {false, true})
        scenarios.push_back({kernel_driver, long_group(), method, false, is_silent});
    }
    for (const Workload& workload : {resumable_long_group(), unmarked_long_group()}) {
      scenarios.push_back({kernel_driver, workload, Method::library});
      scenarios.push_back({kernel_driver, workload, Method::layer, true});
    }
  }
  return scenarios;
}

}  // namespace clslice::sim
