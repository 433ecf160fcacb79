// clslice pause, resume and set. docs/reference/processes.md is their manual.
#include <fmt/core.h>

#include <climits>
#include <memory>

#include "arbiter/status_file.hpp"
#include "arbiter/status_folder.hpp"
#include "cli/run/child.hpp"
#include "cli/subcommands.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice::cli {
namespace {

struct ControlRequest {
  std::optional<std::string> pid;
  Options options;
};

pid_t parse_pid(const std::optional<std::string>& text) {
  if (!text) throw bad_input("name a process by its id; clslice top lists them");
  try {
    if (const std::uint64_t pid = parse_count(*text); pid > 0 && pid <= INT_MAX) return static_cast<pid_t>(pid);
  } catch (const Error&) {
    // Its example would be of a count.
  }
  throw bad_input("'{}' is not a process id; clslice top lists them", *text);
}

/// A `clslice run` stands for all that it has started.
bool is_meant(pid_t named, pid_t process) {
  if (read_attribute(fmt::format("/proc/{}/comm", named)) != "clslice") return process == named;
  while (process != named && process > 1) process = parent_of(process);
  return process == named;
}

int change_controls(const ControlRequest& request, const std::function<void(Controls&)>& change) {
  const pid_t pid = parse_pid(request.pid);
  bool is_found = false;
  for (const std::filesystem::path& file : all_status_files()) {
    if (!is_meant(pid, status_owner(file).value_or(0))) continue;
    const std::optional<ProcessStatus> status = read_process_status(file);
    if (!status) throw failure(0, "the status of process {} is damaged or from another version of clslice", pid);
    Controls controls = controls_from(status->controls);
    change(controls);
    write_controls(file, controls);
    is_found = true;
  }
  if (!is_found) throw failure(0, "process {} is not one of yours that uses clslice; clslice top lists them", pid);
  return exit_success;
}

int set_options(const ControlRequest& request) {
  const Options& given = request.options;
  if (!given.budget && !given.share && !given.priority)
    throw bad_input("give --budget, --share or --priority, as in: clslice set 1234 --share 50%");
  return change_controls(request, [&](Controls& controls) {
    if (given.budget) controls.budget = given.budget;
    if (given.share) controls.share = given.share;
    if (given.priority) controls.priority = given.priority;
  });
}

}  // namespace

void add_control(Command& root) {
  const auto request = std::make_shared<ControlRequest>();
  const auto add = [&](const char* name, const char* help) {
    Command command = root.subcommand(name, help);
    command.value("pid", "PID", request->pid, "The program, or the clslice run that started it");
    return command;
  };
  const auto pausing = [&](bool is_paused) {
    return [request, is_paused] {
      return change_controls(*request, [&](Controls& controls) { controls.is_paused = is_paused; });
    };
  };
  add("pause", "Hold back a running program's slices").on_run(pausing(true));
  add("resume", "Let a paused program go on").on_run(pausing(false));

  Command set = add("set", "Change a running program's budget, share or priority");
  set.options(request->options, {"budget", "share", "priority"});
  set.on_run([request] { return set_options(*request); });
}

}  // namespace clslice::cli
