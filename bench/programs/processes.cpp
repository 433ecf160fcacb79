// clslice-processes. docs/internals/benchmarks.md is its manual.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/command_line.hpp"
#include "bench/processes/checks.hpp"

namespace clslice::bench {
namespace {

constexpr double launches_per_run_time = 3;

std::string line_of(const Check& check) {
  const std::string target = check.least <= 0 ? fmt::format("at most {:g}{}", check.most, check.unit)
                                              : fmt::format("{:g} to {:g}{}", check.least, check.most, check.unit);
  const std::string off = check.without_arbiter ? fmt::format("{:.1f}%", *check.without_arbiter) : "";
  return fmt::format("{:50}{:>8}{:>13}  {:14} {}\n", check.label, fmt::format("{:.1f}{}", check.value, check.unit), off,
                     target, check.is_met() ? "met" : "MISSED");
}

int play_scenes(const std::vector<Scene>& scenes, const std::string& device, Duration run_time, unsigned repeats,
                bool json) {
  const Rig rig = open_device(device);
  const std::size_t groups = groups_lasting(rig, run_time / launches_per_run_time);
  std::deque<Worker> workers;
  while (workers.size() < worker_count) workers.emplace_back(device);
  if (!json)
    print_now(fmt::format("Device: {}\n{:50}{:>8}{:>13}  target\n", rig.device_name(), "", "measured", "arbiter off"));

  nlohmann::ordered_json report{{"device", rig.device_name()}};
  for (const Scene& scene : scenes) {
    for (const Check& check : scene.play({rig, workers, run_time, groups, repeats})) {
      if (!json) print_now(line_of(check));
      auto& entry = report["checks"][check.key];
      entry = {{"value", check.value},
               {"unit", check.unit},
               {"least", check.least},
               {"most", check.most},
               {"met", check.is_met()}};
      if (check.without_arbiter) entry["without_arbiter"] = *check.without_arbiter;
    }
  }
  if (json) print_now(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  return exit_success;
}

int processes_main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == worker_flag) {
    serve_as_worker(argv[2]);
    return exit_success;
  }
  std::vector<Scene> scenes = all_scenes();
  Duration run_time{900};
  std::string device;
  unsigned repeats = 3;
  bool json = false;

  CLI::App app("Measures shares, and turns between processes, from logged slice times.");
  add_only_option(app, scenes, "The cases to run (default: all)");
  add_run_time_option(app, run_time);
  app.add_option("--repeats", repeats, "Runs of the four equal processes (default: 3)")->check(at_least_one());
  add_device_option(app, device);
  app.add_flag("--json", json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;

  return play_scenes(scenes, device, run_time, repeats, json);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::processes_main(argc, argv); });
}
