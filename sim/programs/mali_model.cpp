// clslice-mali-model. docs/internals/mali-model.md is its manual.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/tradeoff/report.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/text.hpp"
#include "sim/mali/scenario.hpp"
#include "sim/programs/mali_tradeoff.hpp"

namespace clslice::sim {
namespace {

using Results = std::vector<std::pair<Scenario, Observation>>;

constexpr const char* label = "SIMULATED: a model of an RK3288 (Mali-T760) in virtual time. No Mali hardware was run.";

const char* name_of(MaliDriver kernel_driver) { return kernel_driver == MaliDriver::kbase ? "kbase" : "panfrost"; }

const char* name_of(Method method) {
  constexpr std::array names = {"unsliced", "queued at once", "library", "layer"};
  return names.at(static_cast<std::size_t>(method));
}

std::string outcome_of(const Observation& seen) {
  std::string text = seen.is_complete ? "complete" : seen.hard_stops != 0 ? "hard stop" : "incomplete";
  if (seen.reported_failure) return text + ", reported";
  if (!seen.is_complete) return text + ", NOT reported";
  return seen.wave_exceeds_budget ? text + ", wave over budget" : text;
}

std::string as_text(const Results& results) {
  constexpr const char* row = "{:<9} {:<26} {:<28} {:>7} {:>8} {:>12} {:>8}  {}\n";
  std::string text =
      fmt::format("{}\nA compositor needs 4 ms a frame at 60 Hz. Compute is a share of the remaining time.\n\n", label);
  text += fmt::format(row, "Driver", "Workload", "Method", "Time", "Frames/s", "Longest wait", "Compute", "Outcome");
  std::set<std::string> messages;
  for (const auto& [scenario, seen] : results) {
    const std::string method =
        fmt::format("{}{}{}", name_of(scenario.method), scenario.swings_clock ? ", 3x clock swings" : "",
                    scenario.kills_silently ? ", silent kill" : "");
    text += fmt::format(row, name_of(scenario.kernel_driver), scenario.workload.name, method, to_text(seen.time),
                        fmt::format("{:.1f}", seen.frames_per_second), to_text(seen.longest_frame_wait),
                        fmt::format("{:.1f}%", 100 * seen.compute_fraction), outcome_of(seen));
    for (const std::string& message : seen.messages) {
      messages.insert(fmt::format("{}, {}: {}\n", name_of(scenario.kernel_driver), scenario.workload.name, message));
    }
  }
  text += "\nWhat clslice said:\n";
  for (const std::string& message : messages) text += message;
  return text;
}

cli::Json as_json(const Results& results) {
  cli::Json report = {{"format", 1}, {"simulated", true}, {"label", label}};
  for (const auto& [scenario, seen] : results) {
    report["scenarios"].push_back({{"driver", name_of(scenario.kernel_driver)},
                                   {"workload", scenario.workload.name},
                                   {"method", name_of(scenario.method)},
                                   {"clock_swings", scenario.swings_clock},
                                   {"silent_kill", scenario.kills_silently},
                                   {"wave_ms", scenario.workload.group_time.count()},
                                   {"seconds", seen.time.count() / 1000},
                                   {"frames_per_second", seen.frames_per_second},
                                   {"longest_frame_wait_ms", seen.longest_frame_wait.count()},
                                   {"compute_percent", 100 * seen.compute_fraction},
                                   {"hard_stops", seen.hard_stops},
                                   {"complete", seen.is_complete},
                                   {"failure_reported", seen.reported_failure},
                                   {"wave_exceeds_budget", seen.wave_exceeds_budget},
                                   {"messages", seen.messages}});
  }
  return report;
}

void report_scenarios(bool json) {
  Results results;
  for (const Scenario& scenario : mali_scenarios()) results.emplace_back(scenario, observe(scenario));
  json ? cli::print_json(as_json(results)) : cli::print(as_text(results));
}

void report_tradeoff(bool json) {
  const bench::Tradeoff tradeoff = simulate_tradeoff();
  cli::print(json ? bench::as_json(tradeoff) : bench::as_text(tradeoff));
}

}  // namespace
}  // namespace clslice::sim

int main(int argc, char** argv) {
  using namespace clslice::cli;
  try {
    bool json = false;
    bool tradeoff = false;
    CLI::App app("Runs the real engine against a simulated Mali-T760, beside a simulated desktop.");
    app.add_flag("--json", json, "Print the report as JSON");
    app.add_flag("--tradeoff", tradeoff, "Run the comparison of clslice-tradeoff in place of the scenarios");
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? exit_success : exit_bad_input;
    }
    tradeoff ? clslice::sim::report_tradeoff(json) : clslice::sim::report_scenarios(json);
    return exit_success;
  } catch (const std::exception& exception) {
    print_error(exception.what());
    const auto* error = dynamic_cast<const clslice::Error*>(&exception);
    return error != nullptr && error->kind() == clslice::Error::Kind::bad_input ? exit_bad_input : exit_failure;
  }
}
