#include "cli/run/watch.hpp"

#include <fmt/core.h>

#include "cli/output.hpp"
#include "cli/run/child.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"
#include "policy/overrun.hpp"

namespace clslice::cli {

void Watch::look(Time now) {
  const Duration elapsed = std::min(now - std::exchange(last_look_, now), 4 * interval);
  running_.clear();
  for (const std::filesystem::path& file : entries_of(folder_)) {
    if (!is_status_file(file)) continue;
    if (const auto owner = status_owner(file)) {
      if (*owner != 0) live_[file].pid = *owner;  // A process that is ending can no longer be named.
      follow(file, live_[file], elapsed);
    } else {
      collect(file);
    }
  }
}

void Watch::follow(const std::filesystem::path& file, Process& process, Duration elapsed) {
  const auto status = read_process_status(file);
  for (std::size_t index = 0; status && index < status->device_count; ++index) {
    const DeviceStatus& device = status->devices[index];
    if (!device.is_busy()) continue;
    Sighting& seen = process.devices[index];
    if (seen.turns_ended != device.turns_ended) {
      seen = {device.turns_ended, {}};
    } else if (!is_stopped(process.pid)) {
      seen.age += elapsed;
    }
    running_.push_back({file, process.pid, index, device.turn, seen.age, device.earlier_time});
  }
}

// A slice that is still running may be the one that made the user give up, and its process never recorded it.
void Watch::add_unfinished_slices(StatusCopy& status, const Process& process) {
  for (std::size_t index = 0; index < status.process.device_count; ++index) {
    const DeviceStatus& device = status.process.devices[index];
    const Sighting& seen = process.devices[index];
    if (!device.is_busy() || device.turns_ended != seen.turns_ended || device.turn.kernel >= status.kernels.size() ||
        !is_freeze(seen.age, device.budget)) {
      continue;
    }
    KernelTotals& kernel = status.kernels[static_cast<std::size_t>(device.turn.kernel)];
    Occupancy& occupancy = kernel.occupancy;
    occupancy.add_slice(seen.age, seen.age, device.budget);
    if (occupancy.longest_slice != seen.age) continue;
    occupancy.cause.assign(status.process.details[index].may_compile != 0
                               ? "It had not returned when the run ended. The driver may have been compiling it."
                               : "It had not returned when the run ended.");
    occupancy.remedy.assign(fmt::format(
        "Try --suspend {}=always. If the kernel cannot be suspended, a warning says why.", kernel.name.text()));
  }
}

void Watch::collect(const std::filesystem::path& file) {
  if (auto status = read_status(file)) {
    add_unfinished_slices(*status, live_[file]);
    report_.add(*status);
  } else {
    report_.note_missing_process();
    print_warning("a process's status is damaged or from another version of clslice, and is left out");
  }
  live_.erase(file);
  std::error_code ignored;
  const std::filesystem::path next_folder =
      outer_folder_.empty() && status_owner(file) ? folder_.parent_path() : outer_folder_;
  if (!next_folder.empty()) std::filesystem::rename(file, next_folder / file.filename(), ignored);
  std::filesystem::remove(file, ignored);
}

std::vector<pid_t> Watch::live_processes() const {
  std::vector<pid_t> pids;
  for (const auto& [file, process] : live_) {
    if (process.pid != 0) pids.push_back(process.pid);
  }
  return pids;
}

std::string Watch::describe(const Running& running) {
  const auto status = read_status(running.file);
  if (!status) return "a kernel";
  const TurnStatus& turn = running.turn;
  const std::string place =
      fmt::format("on {}, in process {} ({})", status->process.devices[running.device].name.text(), running.pid,
                  status->process.program.text());
  if (turn.kernel >= status->kernels.size()) return "a batch of short launches, " + place;
  const std::string name = status->kernels[static_cast<std::size_t>(turn.kernel)].name.text();
  if (turn.total_groups == 0) return fmt::format("kernel '{}', {}", name, place);  // It is only observed.
  return fmt::format("kernel '{}', {} of {}, {}", name, groups_text(turn.first_group, turn.groups), turn.total_groups,
                     place);
}

Report Watch::finish() {
  for (const std::filesystem::path& file : entries_of(folder_)) {
    if (is_status_file(file)) collect(file);
  }
  return report_;
}

}  // namespace clslice::cli
