// clslice pause, resume and set. docs/reference/processes.md is their manual.
#include <fcntl.h>
#include <sys/file.h>

#include <climits>
#include <memory>
#include <set>

#include "arbiter/status_file.hpp"
#include "arbiter/status_folder.hpp"
#include "cli/output.hpp"
#include "cli/run/child.hpp"
#include "cli/subcommands.hpp"
#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"
#include "platform/rules.hpp"

namespace clslice::cli {
namespace {

struct ControlRequest {
  std::optional<std::string> program;
  Options options;
  std::optional<std::string> enabled;
  bool save = false;
};

/// What the user has named: a process by its id, or all the processes of a program.
struct Addressee {
  std::optional<pid_t> pid;
  std::string name;
};

/// A running process, which has a status file for its layer and for each of its dispatchers.
struct Controlled {
  std::string program;
  std::vector<std::pair<std::filesystem::path, Controls>> files;  ///< None if it is only being observed.
};

using ControlledProcesses = std::map<pid_t, Controlled>;

Addressee parse_addressee(const std::optional<std::string>& given) {
  const std::string text(trim(given.value_or("")));
  if (text.empty()) throw bad_input("name a process by its id or its program's name; clslice top lists them");
  if (text.find_first_not_of("0123456789") != std::string::npos) {
    const std::string name = std::filesystem::path(text).filename();
    if (name.empty()) throw bad_input("'{}' is not a program's name; clslice top lists them", text);
    return {std::nullopt, name};
  }
  const unsigned long long pid = std::strtoull(text.c_str(), nullptr, 10);
  if (pid == 0 || pid > INT_MAX) throw bad_input("'{}' is not a process id; clslice top lists them", text);
  return {static_cast<pid_t>(pid), ""};
}

/// A `clslice run` stands for all that it has started.
bool is_meant(pid_t named, pid_t process) {
  if (read_attribute(fmt::format("/proc/{}/comm", named)) != "clslice") return process == named;
  while (process != named && process > 1) process = parent_of(process);
  return process == named;
}

ControlledProcesses find_processes(const Addressee& addressee) {
  ControlledProcesses processes;
  for (const std::filesystem::path& file : all_status_files()) {
    const std::optional<pid_t> owner = status_owner(file);
    if (!owner || (addressee.pid && !is_meant(*addressee.pid, *owner))) continue;
    const std::optional<ProcessStatus> status = read_process_status(file);
    if (!status && addressee.pid)
      throw failure(0, "the status of process {} is damaged or from another version of clslice", *owner);
    if (!status || (!addressee.pid && !names_program(addressee.name, status->program.text()))) continue;
    processes[*owner].program = status->program.text();
    if (status->details[0].is_observed == 0)
      processes[*owner].files.emplace_back(file, controls_from(status->controls));
  }
  return processes;
}

ControlledProcesses require_processes(const Addressee& addressee, const char* advice = "") {
  ControlledProcesses processes = find_processes(addressee);
  if (!processes.empty()) return processes;
  if (addressee.pid)
    throw failure(0, "process {} is not one of yours that uses clslice; clslice top lists them", *addressee.pid);
  if (addressee.name.find_first_of("+-.0123456789") == 0) {
    throw bad_input(
        "'{}' is not a process id, or the name of a process of yours that uses clslice; clslice top lists "
        "them{}",
        addressee.name, advice);
  }
  throw failure(0, "none of your processes that use clslice is named '{}'; clslice top lists them{}", addressee.name,
                advice);
}

/// Leaves out, with a warning, those that are only being observed. Throws Error if that is all of them, unless the
/// command `has_other_effect`.
ControlledProcesses controllable(const ControlledProcesses& processes, bool has_other_effect = false) {
  ControlledProcesses kept;
  for (const auto& [pid, process] : processes) {
    if (!process.files.empty()) kept.emplace(pid, process);
  }
  for (const auto& [pid, process] : processes) {
    if (!process.files.empty()) continue;
    const std::string refusal =
        fmt::format("process {} is only being observed, so nothing in it can be paused or set", pid);
    if (kept.empty() && !has_other_effect) throw failure(0, "{}", refusal);
    print_warning(refusal);
  }
  return kept;
}

void change_controls(const Controlled& process, const std::function<void(Controls&)>& change) {
  for (auto [file, controls] : process.files) {
    change(controls);
    write_controls(file, controls);
  }
}

int set_paused(const ControlRequest& request, bool is_paused) {
  for (const auto& [pid, process] : controllable(require_processes(parse_addressee(request.program)))) {
    bool has_changed = false;
    change_controls(process, [&](Controls& controls) {
      has_changed = std::exchange(controls.is_paused, is_paused) != is_paused || has_changed;
    });
    const std::string who = fmt::format("{} (process {})", process.program, pid);
    print(has_changed ? fmt::format("{} {}.\n", is_paused ? "Paused" : "Resumed", who)
                      : fmt::format("{} {}.\n", who, is_paused ? "is paused already" : "is not paused"));
  }
  return exit_success;
}

/// As a rule has them.
std::vector<Setting> requested_settings(const Options& options) {
  std::vector<Setting> settings;
  if (options.budget) settings.push_back({"budget", fmt::format("{:g}ms", options.budget->count())});
  if (options.share) settings.push_back({"share", fmt::format("{:g}%", *options.share * 100)});
  if (options.priority) settings.push_back({"priority", std::string(name_of(*options.priority))});
  return settings;
}

std::string settings_text(const std::vector<Setting>& settings) {
  std::string text;
  for (const auto& [key, value, line] : settings) {
    const auto* words = std::get_if<std::string>(&value);
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", key, words != nullptr ? *words : to_toml(value));
  }
  return text;
}

void save_rules(const std::set<std::string>& programs, const std::vector<Setting>& settings) {
  if (rules_file().empty()) throw failure(0, "you have no home folder; set HOME or XDG_CONFIG_HOME");
  const std::filesystem::path file = weakly_canonical(rules_file());  // It may be a link into the user's own store.

  // The lock is on the folder, since the file is replaced. Two commands at once must not lose one's change.
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const Descriptor folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);

  std::string text = Rules::text_of(file);
  [[maybe_unused]] const Rules readable(text, file);
  if (text.empty()) text = fmt::format("# clslice's options, by program name.\nformat = {}\n", rules_format);
  for (const std::string& program : programs) {
    for (const Setting& setting : settings) text = with_setting(text, file, program, setting.key, setting.value);
  }
  replace_file(file, text, file);
  for (const std::string& program : programs) {
    print(fmt::format("Saved {} for {} in {}. It applies whenever that program starts with clslice.\n",
                      settings_text(settings), program, rules_file().native()));
  }
  for (const std::string& problem : Rules(text, file).problems()) print_warning(problem);
}

int set_options(const ControlRequest& request) {
  const Options& given = request.options;
  const std::vector<Setting> live = requested_settings(given);
  if (live.empty() && !request.enabled)
    throw bad_input("give --budget, --share or --priority, as in: clslice set hashcat --share 50%");
  if (request.enabled && !request.save)
    throw bad_input("--enabled cannot change a running program; add --save to have it apply from the next start");
  std::vector<Setting> saved = live;
  if (request.enabled) saved.push_back({"enabled", parse_switch(*request.enabled)});

  const Addressee addressee = parse_addressee(request.program);
  const ControlledProcesses processes = request.save && !addressee.pid
                                            ? find_processes(addressee)
                                            : require_processes(addressee, ". With --save it need not be running");
  if (request.save) {
    std::set<std::string> programs;
    for (const auto& [pid, process] : processes) programs.insert(process.program);
    save_rules(addressee.pid ? programs : std::set{addressee.name}, saved);
  }
  if (live.empty()) return exit_success;
  for (const auto& [pid, process] : controllable(processes, request.save)) {
    change_controls(process, [&](Controls& controls) {
      if (given.budget) controls.budget = given.budget;
      if (given.share) controls.share = given.share;
      if (given.priority) controls.priority = given.priority;
    });
    print(fmt::format("Set {} for {} (process {}), until it exits.\n", settings_text(live), process.program, pid));
  }
  if (processes.empty()) print(fmt::format("No process named '{}' is using clslice now.\n", addressee.name));
  return exit_success;
}

}  // namespace

void add_control(Command& root) {
  const auto request = std::make_shared<ControlRequest>();
  const auto add = [&](const char* name, const char* help) {
    Command command = root.subcommand(name, help);
    command.value("program", "PROGRAM", request->program,
                  "A program's name, its process id, or that of the clslice run that started it");
    return command;
  };
  add("pause", "Hold back a running program's slices").on_run([request] { return set_paused(*request, true); });
  add("resume", "Let a paused program go on").on_run([request] { return set_paused(*request, false); });

  Command set = add("set", "Change a program's budget, share or priority, until it exits or permanently");
  set.options(request->options, {"budget", "share", "priority"});
  set.value("--enabled", "on|off", request->enabled,
            "With --save: off keeps clslice out of it, and on includes CPU devices");
  set.flag("--save", request->save, "Also write a rule, which applies whenever the program starts");
  set.on_run([request] { return set_options(*request); });
}

}  // namespace clslice::cli
