#include "bench/waits/side.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/clock.hpp"
#include "bench/cpu_time.hpp"
#include "bench/program_shell.hpp"
#include "bench/waits/direct_probe.hpp"
#include "bench/waits/scenarios.hpp"
#include "clslice/intercept.hpp"
#include "core/errors.hpp"

namespace clslice::bench {
namespace {

using Message = nlohmann::json;

constexpr Duration patience_for_side = std::chrono::minutes(3);

Message as_message(const Sizes& sizes) {
  return {sizes.buffer_bytes,  sizes.host_bytes,     sizes.tiny_launches,
          sizes.groups_per_ms, sizes.budget.count(), sizes.run_time.count()};
}

Sizes sizes_in(const Message& list) {
  return {list.at(0),
          list.at(1),
          list.at(2),
          list.at(3),
          Duration(list.at(4).get<double>()),
          Duration(list.at(5).get<double>())};
}

std::optional<Message> receive() {
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return Message::parse(line);
}

void reply(const Message& message) { dprintf(DriverProcess::channel, "%s\n", message.dump().c_str()); }

Scenario scenario_named(const std::string& name) {
  for (const Scenario& scenario : all_scenarios()) {
    if (scenario.name == name) return scenario;
  }
  throw bad_input(0, "there is no scenario {}", name);
}

Sample take_sample(Activity& activity, unsigned scale, const DirectProbe* probe) {
  Sample sample;
  const auto timed_run = [&] {
    const double cpu_before = CpuTime::now().process;
    const Clock::time_point start = Clock::now();
    activity.run(scale);
    const Duration time = since(start);
    sample.milliseconds = time.count();
    sample.cpu_percent = 100 * (CpuTime::now().process - cpu_before) / in_seconds(time);
  };
  activity.prepare();
  if (probe != nullptr) {
    sample.probe_ms = probe->longest_wait_beside(timed_run).count();
  } else {
    timed_run();
  }
  sample.is_exact = activity.is_result_exact();
  return sample;
}

}  // namespace

void serve_as_side() {
  dup2(DriverProcess::channel, STDIN_FILENO);
  const std::optional<Message> role = receive();
  if (!role) return;
  const Sizes sizes = sizes_in(role->at("sizes"));
  if (role->at("sliced").get<bool>()) {
    Options options;
    options.budget = sizes.budget;
    if (const std::string cache = role->at("cache"); !cache.empty()) options.cache = cache;
    intercept(options);
  }
  const Rig rig(role->at("device").get<std::string>());
  const Scenario scenario = scenario_named(role->at("scenario"));
  const std::unique_ptr<Activity> activity = scenario.make_activity(rig, sizes);
  const auto probe = scenario.subject == Subject::probe_wait ? std::make_unique<DirectProbe>(rig) : nullptr;
  reply("ready");
  while (const std::optional<Message> trial = receive()) {
    const Sample sample = take_sample(*activity, trial->at("scale"), trial->at("probe") ? probe.get() : nullptr);
    reply({sample.milliseconds, sample.cpu_percent, sample.probe_ms, sample.is_exact});
  }
}

Side::Side(const std::string& device, const std::string& scenario, const Sizes& sizes, bool is_sliced,
           const std::string& cache)
    : name_(fmt::format("the {} side of {}", is_sliced ? "sliced" : "plain", scenario)), process_([] {
        execl("/proc/self/exe", "clslice-waits", side_flag, nullptr);
        _exit(127);
      }) {
  process_.prompt(Message{
      {"device", device}, {"scenario", scenario}, {"sizes", as_message(sizes)}, {"sliced", is_sliced}, {"cache", cache}}
                      .dump());
}

Sample Side::run(const Trial& trial) {
  process_.prompt(Message{{"probe", trial.has_probe}, {"scale", trial.scale}}.dump());
  const Message list = Message::parse(answer());
  return {list.at(0), list.at(1), list.at(2), list.at(3)};
}

std::string Side::answer() {
  try {
    return process_.read_line(patience_for_side);
  } catch (const Error& error) {
    throw failure(0, "{} failed: {}", name_, error.what());
  }
}

}  // namespace clslice::bench
