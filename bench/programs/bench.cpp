// clslice-bench. docs/matmult.md is its manual.
#include <fmt/format.h>

#include <algorithm>

#include "bench/command_line.hpp"
#include "bench/measurement.hpp"
#include "bench/report.hpp"

namespace clslice::bench {
namespace {

int run_cases(const std::vector<Case>& cases, const std::string& device, unsigned repeats, bool json) {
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
    plan.repeats = repeats;
    plan.on_progress = progress_bar();
    reports.emplace_back(next, rig.is_gpu(), measure(rig, *next.make_workload(rig, plan.options), probe, plan));
    if (!json) print_now(as_text(reports.back()));
  }
  if (json) print_now(as_json(rig.device_name(), probe.description(), reports));
  return std::all_of(reports.begin(), reports.end(), std::mem_fn(&CaseReport::sound)) ? exit_success : exit_failure;
}

int bench_main(int argc, char** argv) {
  std::vector<Case> cases = all_cases();
  std::vector<std::string> names(cases.size());
  std::transform(cases.begin(), cases.end(), names.begin(), std::mem_fn(&Case::name));
  std::vector<std::string> only;
  std::string device;
  unsigned repeats = 5;
  bool json = false;

  CLI::App app("Measures what slicing costs and what it gains, and prints each figure beside its target.");
  app.add_option("--only", only, "The cases to run (default: all)")->check(CLI::IsMember(names));
  app.add_option("--repeats", repeats, "Timed runs of each case, whole and sliced (default: 5)")->check(at_least_one());
  add_device_option(app, device);
  app.add_flag("--json", json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;

  const auto is_left_out = [&](const Case& candidate) {
    return !only.empty() && std::count(only.begin(), only.end(), candidate.name) == 0;
  };
  cases.erase(std::remove_if(cases.begin(), cases.end(), is_left_out), cases.end());
  return run_cases(cases, device, repeats, json);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::bench_main(argc, argv); });
}
