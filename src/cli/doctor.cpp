// clslice doctor. docs/reference/doctor.md is its manual.
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/devices.hpp"
#include "cli/doctor/checkup.hpp"
#include "cli/doctor/incidents.hpp"
#include "cli/doctor/log_source.hpp"
#include "cli/subcommands.hpp"
#include "core/errors.hpp"

namespace clslice::cli {
namespace {

struct DoctorRequest {
  Options options;
  std::optional<std::string> log;
  std::optional<std::string> sysroot;
  bool json = false;
};

// Incidents are printed as they are found, so a log may hold any number of them.

void print_as_json(Json report, LogSource& log) {
  report["log"] = {{"source", log.name()}, {"unread_because", log.obstacle().empty() ? Json() : Json(log.obstacle())}};
  std::string start = "{\n";
  for (const auto& [key, value] : report.items()) start += fmt::format("  \"{}\": {},\n", key, json_text(value));
  print(start + "  \"incidents\": [");
  const char* separator = "";
  log.decode([&](const Incident& incident) {
    print(fmt::format("{}\n    {}", std::exchange(separator, ","), json_text(incident_as_json(incident))));
  });
  print("\n  ]\n}\n");
}

void print_as_text(const Json& report, LogSource& log) {
  print(checkup_as_text(report) + fmt::format("\nGPU incidents in {}\n", log.name()));
  if (!log.obstacle().empty()) return print(paragraph("Not read", log.obstacle()));
  IncidentExplainer explainer;
  log.decode([&](const Incident& incident) { print(explainer.explain(incident)); });
  print(explainer.summary());
}

int run_doctor(const DoctorRequest& request) {
  const std::filesystem::path root = request.sysroot.value_or("/");
  std::error_code ignored;
  if (!is_directory(root, ignored)) throw bad_input("--sysroot: '{}' is not a folder", root.native());
  const Options options = with_environment(request.options);
  if (options.profile) find_profile(*options.profile, user_profile_folder());  // A bad one is refused at once.

  LogSource log(request.log, request.sysroot.has_value());
  const Json report = check_up(root, options);
  request.json ? print_as_json(report, log) : print_as_text(report, log);
  return exit_success;
}

}  // namespace

void add_doctor(Command& root) {
  const auto request = std::make_shared<DoctorRequest>();
  Command doctor = root.subcommand("doctor", "Check the GPU and its drivers, and explain freezes in the kernel log");
  doctor.value("--log", "FILE", request->log, "A kernel log to read in place of this machine's, or - for stdin");
  doctor.value("--sysroot", "DIR", request->sysroot, "A copy of another machine's /sys, /dev and /etc");
  doctor.options(request->options, {"budget", "profile"});
  doctor.flag("--json", request->json, "Print the report as JSON");
  doctor.on_run([request] { return run_doctor(*request); });
}

}  // namespace clslice::cli
