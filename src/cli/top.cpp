// clslice top. docs/reference/processes.md is its manual.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <thread>

#include "arbiter/status_file.hpp"
#include "arbiter/status_folder.hpp"
#include "cli/output.hpp"
#include "cli/run/child.hpp"
#include "cli/subcommands.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "policy/overrun.hpp"

namespace clslice::cli {
namespace {

constexpr Duration first_sample_time{300};
constexpr Duration refresh_time{1000};

struct TopRequest {
  bool once = false;
  bool json = false;
};

struct Sample {
  struct Process {
    pid_t pid;
    StatusCopy status;
  };

  Sample() {
    for (const std::filesystem::path& file : all_status_files()) {
      const std::optional<pid_t> owner = status_owner(file);
      if (!owner) continue;
      if (auto status = read_status(file)) {
        processes.emplace(file, Process{*owner, std::move(*status)});
      } else if (status_owner(file)) {
        unreadable.push_back(*owner);
      }
    }
  }

  Time time = std::chrono::steady_clock::now();
  std::map<std::filesystem::path, Process> processes;
  std::vector<pid_t> unreadable;
};

Json kernel_as_json(const KernelTotals& kernel) {
  const SliceTimes& times = kernel.slices;
  return {
      {"name", kernel.name.text()},
      {"launches", kernel.launches()},
      {"slices", times.count},
      {"slice_ms",
       {{"p50", times.quantile(0.5).count()}, {"p99", times.quantile(0.99).count()}, {"max", times.longest.count()}}}};
}

std::uint64_t launches_on(const StatusCopy& status, std::size_t device) {
  std::uint64_t launches = 0;
  for (const KernelTotals& kernel : status.kernels) launches += kernel.device == device ? kernel.launches() : 0;
  return launches;
}

Occupancy occupancy_on(const StatusCopy& status, std::size_t device) {
  Occupancy sum;
  for (const KernelTotals& kernel : status.kernels) {
    if (kernel.device == device) sum.add(kernel.occupancy);
  }
  return sum;
}

/// Whether it has kept the budget since `before`, or over its whole life if it has been idle since. Null if unknown.
Json budget_kept(const Sample::Process& process, std::size_t index, const StatusCopy& before) {
  const DeviceStatus& device = process.status.process.devices[index];
  const bool is_running = device.is_busy() && device.turn.kernel != TurnStatus::batch && !is_stopped(process.pid) &&
                          process.status.process.details[index].may_compile == 0;
  if (is_running && is_freeze(std::chrono::steady_clock::now() - device.turn.since, device.budget)) return false;
  const Occupancy now = occupancy_on(process.status, index);
  Occupancy earlier = occupancy_on(before, index);
  if (now.device_time <= Duration{}) return nullptr;
  if (earlier.device_time == now.device_time) earlier = {};
  return keeps_budget(now.slices_over_budget - earlier.slices_over_budget, now.device_time - earlier.device_time);
}

/// The budget that the process asked for. If the status is too old to say, the budget in force.
Duration own_budget_of(const ProcessStatus& process, std::size_t index) {
  return process.version == status_version ? process.details[index].own_budget : process.devices[index].budget;
}

/// The process whose budget binds this one. Null if that has gone. Of several with that budget, the last one active.
Json budget_owner(const Sample& sample, const Sample::Process& process, std::size_t index) {
  const DeviceStatus& device = process.status.process.devices[index];
  if (own_budget_of(process.status.process, index) <= device.budget) return process.pid;
  Json owner;
  Time latest = Time::min();
  for (const auto& entry : sample.processes) {
    const ProcessStatus& other = entry.second.status.process;
    for (std::size_t at = 0; at < other.device_count; ++at) {
      const bool binds = other.version != status_version || other.details[at].takes_turns != 0;
      if (!binds || other.devices[at].name.text() != device.name.text() || own_budget_of(other, at) != device.budget ||
          other.devices[at].turn.since < latest) {
        continue;
      }
      owner = entry.second.pid;
      latest = other.devices[at].turn.since;
    }
  }
  return owner;
}

/// One process on one device. `before` is its status of `elapsed` ago.
Json row_of(const Sample& sample, const Sample::Process& process, std::size_t index, const StatusCopy& before,
            Duration elapsed) {
  const StatusCopy& status = process.status;
  const DeviceStatus& device = status.process.devices[index];
  const Duration busy = device.busy_time - before.process.devices[index].busy_time;
  const bool is_active =
      device.is_busy() || busy.count() > 0 || launches_on(status, index) != launches_on(before, index);
  const char* state = is_stopped(process.pid)                            ? "stopped"
                      : controls_from(status.process.controls).is_paused ? "paused"
                      : is_active                                        ? "running"
                                                                         : "idle";
  Json row{{"pid", process.pid},
           {"program", status.process.program.text()},
           {"device", device.name.text()},
           {"state", state},
           {"priority", name_of(static_cast<Priority>(device.priority))},
           {"budget_ms", device.budget.count()},
           {"own_budget_ms", own_budget_of(status.process, index).count()},
           {"budget_from", budget_owner(sample, process, index)},
           {"keeps_budget", budget_kept(process, index, before)},
           {"observed", status.process.details[index].is_observed != 0},
           {"share", device.share},
           {"measured_share", std::clamp(busy / elapsed, 0.0, 1.0)},
           {"kernel", nullptr},
           {"progress", nullptr},
           {"kernels", Json::array()}};
  const TurnStatus& turn = device.turn;
  if (turn.kernel < status.kernels.size())
    row["kernel"] = kernel_as_json(status.kernels[static_cast<std::size_t>(turn.kernel)]);
  if (turn.kernel < status.kernels.size() && turn.total_groups != 0) {
    // The groups of a marked loop outlive their slice, so those of a paused launch's last one may not have finished.
    const bool is_over = !device.is_busy() && status.process.controls.is_paused == 0;
    const std::uint64_t finished = turn.first_group + (is_over ? turn.groups : 0);
    row["progress"] = static_cast<double>(finished) / static_cast<double>(turn.total_groups);
  }
  for (const KernelTotals& kernel : status.kernels) {
    if (kernel.device == index) row["kernels"].push_back(kernel_as_json(kernel));
  }
  return row;
}

Json rows_between(const Sample& before, const Sample& after) {
  Json rows = Json::array();
  for (const auto& [file, process] : after.processes) {
    const auto earlier = before.processes.find(file);
    const StatusCopy start = earlier != before.processes.end() ? earlier->second.status : StatusCopy{};
    for (std::size_t index = 0; index < process.status.process.device_count; ++index)
      rows.push_back(row_of(after, process, index, start, after.time - before.time));
  }
  return rows;
}

std::string top_table(const Json& rows) {
  if (rows.empty()) return "None of your processes is using clslice.\n";
  const auto line = [](const auto&... cells) {
    return fmt::format("{:>7} {:12.12} {:7} {:8} {:>7} {:>8} {:4} {:>5} {:>4} {:>4} {:>8} {:>8} {}\n", cells...);
  };
  const auto percent = [](const Json& part) {
    return part.is_null() ? "-" : fmt::format("{:.0f}%", 100 * part.get<double>());
  };
  const auto time = [](const Json& ms) { return to_text(Duration(ms.get<double>())); };

  std::map<std::string, std::string> by_device;
  for (const Json& row : rows) {
    const Json& kernel = row["kernel"];
    const auto slice = [&](const char* key) { return kernel.is_null() ? "-" : time(kernel["slice_ms"][key]); };
    const Json& from = row["budget_from"];
    const std::string owner = row["observed"].get<bool>() ? "observed"
                              : from == row["pid"]        ? "own"
                              : from.is_null()            ? "-"
                                                          : from.dump();
    const Json& kept = row["keeps_budget"];
    by_device[row["device"]] +=
        line(row["pid"].get<pid_t>(), row["program"].get<std::string>(), row["state"].get<std::string>(),
             row["priority"].get<std::string>(), time(row["budget_ms"]), owner,
             kept.is_null()     ? "-"
             : kept.get<bool>() ? "yes"
                                : "no",
             percent(row["share"]), percent(row["measured_share"]), percent(row["progress"]), slice("p50"),
             slice("max"), kernel.is_null() ? "-" : kernel["name"].get<std::string>());
  }
  std::string text;
  for (const auto& [device, lines] : by_device) {
    text += device + '\n';
    text += line("pid", "program", "state", "priority", "budget", "from", "kept", "share", "busy", "done", "slice",
                 "longest", "kernel");
    text += lines;
  }
  return text;
}

int show_top(const TopRequest& request) {
  const bool is_screen = !request.once && !request.json && isatty(STDOUT_FILENO) != 0;
  Sample before;
  for (Duration pause = before.processes.empty() ? Duration{} : first_sample_time;; pause = refresh_time) {
    std::this_thread::sleep_for(pause);
    Sample after;
    const Json rows = rows_between(before, after);
    if (is_screen) std::fputs("\033[H\033[J", stdout);
    request.json ? print_json({{"format", "clslice-top"}, {"version", 1}, {"processes", rows}})
                 : print(top_table(rows));
    for (const pid_t pid : after.unreadable)
      print_warning(fmt::format("the status of process {} is damaged or from another version of clslice", pid));
    if (is_runtime_folder_full())
      print_warning("the runtime folder is full, so processes may be missing from this list");
    if (!is_screen) return exit_success;
    before = std::move(after);
  }
}

}  // namespace

void add_top(Command& root) {
  const auto request = std::make_shared<TopRequest>();
  Command top = root.subcommand("top", "Show your processes that use clslice, and what they are running");
  top.flag("--once", request->once, "Print it once, as is the default unless stdout is a terminal");
  top.flag("--json", request->json, "Print it once, as JSON");
  top.on_run([request] { return show_top(*request); });
}

}  // namespace clslice::cli
