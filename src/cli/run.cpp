// clslice run. docs/reference/run.md is its manual.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "arbiter/status_folder.hpp"
#include "cli/devices.hpp"
#include "cli/route.hpp"
#include "cli/run/supervisor.hpp"
#include "cli/subcommands.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "report/kernel_names.hpp"
#include "report/outputs.hpp"
#include "report/trace.hpp"

namespace clslice::cli {
namespace {

// As shells have them.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

constexpr Duration least_hang_timeout = 2 * Watch::interval;

struct RunRequest {
  Options options;
  std::vector<std::string> option_variables;
  Outputs outputs;
  std::optional<std::string> route;
  std::optional<std::string> hang_timeout;
  bool waits_for_all = false;
  std::vector<std::string> words;
};

std::optional<Duration> hang_timeout_of(const RunRequest& request) {
  const char* variable = std::getenv(hang_timeout_variable);
  if (!request.hang_timeout && (variable == nullptr || trim(variable).empty())) return std::nullopt;
  try {
    const Duration timeout = parse_duration(request.hang_timeout ? *request.hang_timeout : variable);
    if (timeout >= least_hang_timeout) return timeout;
    throw bad_input("{} is too short; give at least {}, with its unit, such as 5s", to_text(timeout),
                    to_text(least_hang_timeout));
  } catch (const Error& error) {
    throw bad_input("{}: {}", request.hang_timeout ? "--hang-timeout" : hang_timeout_variable, error.what());
  }
}

void set_variable(const std::string& name, const std::string& value) { setenv(name.c_str(), value.c_str(), 1); }

/// Checks the options here, where a mistake can stop the run, and passes them on.
void export_options(const RunRequest& request) {
  for (const std::string& assignment : request.option_variables) {
    const std::size_t equals = assignment.find('=');
    set_variable(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  if (request.hang_timeout) set_variable(hang_timeout_variable, *request.hang_timeout);
  // The program may change its folder.
  const Options options = with_environment({});
  if (options.cache && lower_case(*options.cache) != "off") {
    set_variable("CLSLICE_CACHE", std::filesystem::absolute(*options.cache));
  }
  if (options.profile) {
    const std::string file = find_profile(*options.profile, user_profile_folder()).path;
    if (!file.empty()) set_variable("CLSLICE_PROFILE", std::filesystem::absolute(file));
  }
}

/// The processes write the trace themselves. This command makes the report and the summary, from their status files.
void export_outputs(const Outputs& outputs, const RunFolder& folder) {
  unsetenv(Outputs::report_variable);
  unsetenv(Outputs::summary_variable);
  if (outputs.observe) {
    set_variable(Outputs::observe_variable, "on");
    set_variable(Outputs::summary_variable, "off");
  }
  if (outputs.trace) set_variable(Outputs::trace_variable, *outputs.trace);
  set_variable(run_folder_variable, folder.path());
}

std::optional<SharedFile> open_output(const std::optional<std::string>& path) {
  try {
    return path ? std::optional<SharedFile>(*path) : std::nullopt;
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
}

void warn_never_reached(const std::string& program, const Route& route) {
  print_warning(fmt::format(
      "'{}' never reached clslice by the {} route, so nothing was sliced. Either it used no OpenCL device, or it "
      "clears its environment, is set-uid or sandboxed, or loads a driver by itself{}",
      program, route.name(), route.kind == Route::Kind::preload ? "" : "; for the last, try --route preload"));
}

void warn_left_running(const std::string& program, const std::vector<pid_t>& left) {
  print_warning(fmt::format(
      "'{}' has ended and left process {} ({}){} running. clslice stays in what is left, but this run neither watches "
      "nor reports it from here on. To wait for it, add --wait",
      program, left[0], command_name(left[0]), left.size() > 1 ? fmt::format(" and {} more", left.size() - 1) : ""));
}

void warn_status_missing(const RunFolder& folder) {
  print_warning(fmt::format(
      "a process could not make its status file in {}, which may be full. clslice still worked in it, but this run "
      "could neither watch nor report it. Free some space, or set CLSLICE_RUNTIME_DIR to another folder",
      folder.path().parent_path().native()));
}

/// Says whether all was written.
bool tell(const Report& report, const Outputs& outputs) {
  if (outputs.summary) print_aside(report.summary());
  try {
    if (outputs.report) SharedFile(*outputs.report).write(0, report.json());
    return true;
  } catch (const Error& error) {
    print_error(error.what());
    return false;
  }
}

Ending run_program(const RunRequest& request) {
  if (request.words.empty()) throw bad_input("name a program to run, as in: clslice run --budget 4ms -- hashcat -b");
  const Outputs outputs = request.outputs.resolved();
  if (outputs.observe && request.hang_timeout)
    throw bad_input("--observe changes nothing, so it takes no --hang-timeout");
  const std::optional<Duration> hang_timeout = outputs.observe ? std::nullopt : hang_timeout_of(request);
  const Route route = choose_route(parse_route(request.route.value_or("auto")));
  export_options(request);
  for (const auto& [name, value] : route.variables) set_variable(name, value);

  const std::filesystem::path outer_folder = enclosing_run_folder();
  note_layer_reached();  // From here on, this run reports it if its own program does not reach the layer.
  const RunFolder folder;
  export_outputs(outputs, folder);

  // Both are known to be writable before the program starts, and neither is emptied unless it does.
  open_output(outputs.report);
  const bool is_outer_trace = !outer_folder.empty() && !request.outputs.trace;
  std::optional<SharedFile> trace = open_output(is_outer_trace ? std::nullopt : outputs.trace);
  Child child(request.words);
  if (const int error = child.start_error(); error != 0) {
    print_error(fmt::format("cannot run '{}': {}", request.words[0], std::strerror(error)));
    return {error == ENOENT ? exit_not_found : exit_cannot_run};
  }
  try {
    if (trace) start_trace(*trace);
  } catch (const Error& error) {
    print_warning(error.what());
  }
  trace.reset();

  Watch watch(folder.path(), outer_folder);
  Ending ending = Supervisor(child, watch, hang_timeout).wait(request.waits_for_all);
  const std::vector<pid_t> left = child.left_running();
  Report report = watch.finish();
  const bool is_watching = outputs.summary || outputs.report || hang_timeout;
  if (!left.empty() && ending.signal == 0 && (is_watching || !folder.was_layer_reached())) {
    warn_left_running(request.words[0], left);
  } else if (!folder.was_layer_reached() && ending.signal == 0) {
    warn_never_reached(request.words[0], route);
  }
  if (folder.is_status_missing()) {
    report.note_missing_process();
    warn_status_missing(folder);
  } else if (left.empty() && !outputs.observe) {
    for (const std::string& text :
         unmatched_kernel_names(kernels_named_in(with_environment({})), report.kernel_names()))
      print_warning(text);
  }
  if (!tell(report, outputs) && ending.status == exit_success) ending.status = exit_failure;
  return ending;
}

}  // namespace

void add_run(Command& root) {
  const auto request = std::make_shared<RunRequest>();
  Command run = root.subcommand("run", "Run any OpenCL program with its launches sliced");
  run.options(request->options, {}, &request->option_variables);
  run.value("--report", "FILE", request->outputs.report, "Write each kernel's launches and slice times as JSON");
  run.flag("--summary", request->outputs.summary,
           "Say whether slicing helped, and print the same as a table, on stderr");
  run.flag("--observe", request->outputs.observe, "Only measure the launches, to learn whether they need slicing");
  run.flag("--wait", request->waits_for_all, "Also wait for the processes that the program leaves in the background");
  run.value("--trace", "FILE", request->outputs.trace, "Write a timeline that Perfetto opens");
  run.value("--hang-timeout", "TIME", request->hang_timeout,
            "End the program, with status 124, if a work-group takes this long, such as 5s");
  run.value("--route", "ROUTE", request->route, "How to load clslice: auto, layer, stand-in or preload");
  run.rest("program", request->words, "The program and its arguments");
  run.on_run([request] {
    const Ending ending = run_program(*request);
    if (ending.signal != 0) end_by_signal(ending.signal);
    return ending.status;
  });
}

}  // namespace clslice::cli
