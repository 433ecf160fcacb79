// clslice-bench. docs/internals/matmult.md is its manual.
#include <fmt/format.h>

#include <algorithm>

#include "bench/command_line.hpp"
#include "bench/layer_launcher.hpp"
#include "bench/measurement.hpp"
#include "bench/report.hpp"

namespace clslice::bench {
namespace {

int run_cases(const std::vector<Case>& cases, const std::string& device, Duration run_time, unsigned repeats,
              bool json) {
  start_layer({});  // Where it cannot start, the first case that needs it says why.
  const Rig rig = open_device(device);
  KernelProbe probe(rig);
  if (!json) {
    print_now(fmt::format("Device:  {}\nProbe:   {}\nRepeats: {}, whole and sliced in turn\n", rig.device_name(),
                          probe.description(), repeats));
  }
  std::vector<CaseReport> reports;
  for (const Case& next : cases) {
    Plan plan;
    plan.options.budget = next.budget;
    if (next.suspend) plan.options.suspend = SuspendRules{*next.suspend};
    plan.repeats = repeats;
    plan.on_progress = progress_bar();
    const Task task = next.make_task({rig, plan.options, run_time});
    static_cast<RunShape&>(plan) = task.shape;
    reports.emplace_back(next, task, rig.is_gpu(), measure(rig, *task.workload, probe, plan));
    if (!json) print_now(as_text(reports.back()));
  }
  if (json) print_now(as_json(rig.device_name(), probe.description(), reports));
  return std::all_of(reports.begin(), reports.end(), std::mem_fn(&CaseReport::sound)) ? exit_success : exit_failure;
}

int bench_main(int argc, char** argv) {
  std::vector<Case> cases = all_cases();
  // The targets are for launches of 400 ms or more, and calibration is not exact.
  Duration run_time{500};
  std::string device;
  unsigned repeats = 5;
  bool json = false;

  CLI::App app("Measures what slicing costs and what it gains, and prints each figure beside its target.");
  add_only_option(app, cases, "The cases to run (default: all)");
  add_run_time_option(app, run_time);
  app.add_option("--repeats", repeats, "Timed runs of each case, whole and sliced (default: 5)")->check(at_least_one());
  add_device_option(app, device);
  app.add_flag("--json", json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;

  return run_cases(cases, device, run_time, repeats, json);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::bench_main(argc, argv); });
}
