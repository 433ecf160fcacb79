// clslice-waits. docs/internals/waits.md is its manual.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/command_line.hpp"
#include "bench/waits/results.hpp"
#include "bench/waits/side.hpp"
#include "clslice/options.hpp"

namespace clslice::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr unsigned mebibyte_bits = 20;

struct Request {
  std::vector<Scenario> scenarios = all_scenarios();
  std::string device;
  Duration budget{4};
  Duration run_time{300};
  unsigned buffer_mib = 16384;
  unsigned host_mib = 2048;
  unsigned tiny_launches = 10000;
  unsigned repeats = 3;
  bool json = false;
};

Sizes fit_to_device(const Request& request, const Rig& rig) {
  // Each side has two buffers. Where they are in the host's memory, half of that is left to everything else.
  const bool shares_memory = rig.device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE;
  const cl_ulong memory = rig.device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  const cl_ulong largest = std::min(rig.largest_buffer(4), memory / 100 * (shares_memory ? 12 : 21));
  const auto fitted = [&](unsigned mib) { return std::min<cl_ulong>(mib, largest >> mebibyte_bits) << mebibyte_bits; };
  return {fitted(request.buffer_mib), fitted(request.host_mib), request.tiny_launches,
          measure_groups_per_ms(rig), request.budget,           request.run_time};
}

bool can_run(const Scenario& scenario, const Rig& rig) {
  return scenario.subject != Subject::growth ||
         (rig.device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

std::string text_of(const Spread& spread) {
  return fmt::format("{:.1f} ({:.1f} to {:.1f})", spread.median, spread.least, spread.most);
}

std::string text_of(const ScenarioResult& result) {
  std::string text = fmt::format("\n{}: {}\n", result.name, result.description);
  for (const WaitFigure& figure : result.figures) {
    text += fmt::format("  {:32}{:>28}{:>28}", figure.label + ", " + figure.unit,
                        figure.plain ? text_of(*figure.plain) : "", text_of(figure.sliced));
    if (figure.target) text += fmt::format("  at most {:g}: {}", *figure.target, figure.is_met() ? "met" : "MISSED");
    text += '\n';
  }
  return text + (result.is_verified ? "  Results are exact\n" : "  RESULTS ARE WRONG\n");
}

Json json_of(const Spread& spread) {
  return {{"median", spread.median}, {"least", spread.least}, {"most", spread.most}};
}

Json json_of(const ScenarioResult& result) {
  Json json{{"description", result.description}, {"verified", result.is_verified}};
  for (const WaitFigure& figure : result.figures) {
    Json& entry = json["figures"][figure.key];
    if (figure.plain) entry["plain"] = json_of(*figure.plain);
    entry["sliced"] = json_of(figure.sliced);
    if (figure.target) entry.update({{"target", *figure.target}, {"met", figure.is_met()}});
  }
  return json;
}

int run_scenarios(const Request& request) {
  const Rig rig = open_device(request.device);
  const Sizes sizes = fit_to_device(request, rig);
  if (!request.json) {
    print_now(fmt::format("Device:  {}\nBudget:  {:g} ms\nRepeats: {}\n{:34}{:>28}{:>28}  target\n", rig.device_name(),
                          request.budget.count(), request.repeats, "Median (least to most)", "plain", "sliced"));
  }
  Json report{{"format", 1},
              {"device", rig.device_name()},
              {"budget_ms", request.budget.count()},
              {"repeats", request.repeats},
              {"scenarios", Json::object()}};
  bool is_verified = true;
  for (Scenario scenario : request.scenarios) {
    WaitTargets& targets = scenario.targets;
    if (!rig.is_gpu() && targets.added_percent_on_cpu) targets.added_percent = targets.added_percent_on_cpu;
    if (!can_run(scenario, rig)) {
      print_warning(scenario.name + " is left out, because the device has no out-of-order queues");
      continue;
    }
    const ScenarioResult result = compare_sides(scenario, request.device, sizes, request.repeats);
    is_verified = is_verified && result.is_verified;
    report["scenarios"][result.name] = json_of(result);
    if (!request.json) print_now(text_of(result));
  }
  if (request.json) print_now(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  return is_verified ? exit_success : exit_failure;
}

int waits_main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == side_flag) {
    serve_as_side();
    return exit_success;
  }
  Request request;
  const auto set_budget = [&](const std::string& text) {
    Options checked;
    checked.set("budget", text);
    request.budget = checked.budget.value_or(request.budget);
  };

  CLI::App app("Compares a program that transfers, launches and waits, plain and under the layer.");
  add_only_option(app, request.scenarios, "The scenarios to run (default: all)");
  app.add_option_function<std::string>("--budget", set_budget, "The budget of the sliced side (default: 4ms)");
  app.add_option("--buffer-mib", request.buffer_mib, "The size of a copy or fill, if it fits (default: 16384)")
      ->check(at_least_one());
  app.add_option("--host-mib", request.host_mib, "The size of a read or write, if it fits (default: 2048)")
      ->check(at_least_one());
  app.add_option("--launches", request.tiny_launches, "The smaller number of tiny launches (default: 10000)")
      ->check(at_least_one());
  add_run_time_option(app, request.run_time);
  app.add_option("--repeats", request.repeats, "Timed runs of each side (default: 3)")->check(at_least_one());
  add_device_option(app, request.device);
  app.add_flag("--json", request.json, "Print the report as JSON");
  if (const std::optional<int> status = parse_or_explain(app, argc, argv)) return *status;
  return run_scenarios(request);
}

}  // namespace
}  // namespace clslice::bench

int main(int argc, char** argv) {
  return clslice::bench::run_program([&] { return clslice::bench::waits_main(argc, argv); });
}
