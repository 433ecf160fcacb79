// clslice tune. docs/reference/doctor.md is its manual.
#include <cstdlib>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/devices.hpp"
#include "cli/output_file.hpp"
#include "cli/subcommands.hpp"
#include "cli/tune/tuned_file.hpp"
#include "cli/tune/tuner.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

struct TuneRequest {
  Options options;
  std::optional<std::string> device;
  std::optional<std::string> fps;
  std::optional<std::string> time;
  std::optional<std::string> output;
  bool dry_run = false;
  bool force = false;
  bool json = false;
};

TuneGoal goal_of(const TuneRequest& request) {
  TuneGoal goal;
  goal.budget = request.options.budget;
  if (request.fps && goal.budget) throw bad_input("--fps chooses the budget, so give only one of --fps and --budget");
  try {
    if (request.fps) goal.fps = parse_count(*request.fps);
  } catch (const Error& error) {
    throw bad_input("--fps: {}", error.what());
  }
  if (goal.fps < 5 || goal.fps > 500) throw bad_input("--fps: {} is out of range; give 5 to 500", goal.fps);
  goal.time = measuring_time(request.time);
  return goal;
}

void warn_unless_chosen(const DeviceInfo& device, const Options& options, const std::filesystem::path& file) {
  const ProfileFile chosen = profile_in_force(ProfileCatalog(user_profile_folder()), options, device).profile;
  if (chosen.path == file) return;
  print_warning(
      fmt::format("the profile {} ({}) is still the one chosen for this device", chosen.name, origin_of(chosen)));
}

int run_tune(const TuneRequest& request) {
  const TuneGoal goal = goal_of(request);
  if (request.output && request.dry_run) throw bad_input("give only one of --output and --dry-run");
  const Options variables = with_environment({});
  const Options options = with_environment(request.options);
  // They would override the settings on trial. No driver has started a thread yet.
  for (const OptionSpec& option : option_table()) unsetenv(option.variable().c_str());

  const DeviceInfo device = selected_device(request.device);
  const ProfileCatalog catalog(user_profile_folder());
  for (const std::string& problem : catalog.problems) print_warning(problem);
  const ProfileFile start = profile_in_force(catalog, options, device).profile;
  std::optional<OutputFile> file;
  if (!request.dry_run) file.emplace(request.output ? *request.output : tuned_profile_path(device).native(), "profile");
  const bool must_be_unspoiled = file && !request.output && !request.force;

  if (!request.json) print(fmt::format("{:10}{}, starting from the profile {}\n", "Device", device.name, start.name));
  Json measurements = Json::object();
  std::string findings;
  const Tuning tuning = tune(device, start, goal, [&](const TuneFinding& finding) {
    const std::string line = fmt::format("{:10}{}\n", finding.label, finding.text);
    if (!request.json) print(line);
    findings += line;
    measurements[lower_case(finding.label)] = finding.figures;
    if (must_be_unspoiled && finding.figures.value("is_busy", false)) {
      throw failure(0, "other programs would spoil the profile, so none was written; close them, or give --force");
    }
  });

  const std::string text = tuned_profile_text(device, tuning, findings);
  const std::string undo = file ? file->write(text) : "";
  if (request.json) {
    print_json({{"format", 1},
                {"device", device.name},
                {"measurements", measurements},
                {"file", file ? Json(file->path().native()) : Json()},
                {"undo", file ? Json(undo) : Json()},
                {"is_spoiled", tuning.is_spoiled},
                {"profile", text}});
  } else {
    print(file ? fmt::format("{:10}{}\n{:10}{}\n", "Written", file->path().native(), "To undo", undo) : '\n' + text);
  }
  if (file && !request.output) warn_unless_chosen(device, variables, file->path());
  return exit_success;
}

}  // namespace

void add_tune(Command& root) {
  const auto request = std::make_shared<TuneRequest>();
  Command tune = root.subcommand("tune", "Measure a device, and write the profile that is then used for it");
  add_device_flag(tune, request->device);
  tune.value("--fps", "N", request->fps, "Choose the largest budget that holds this frame rate (default: 60)");
  tune.options(request->options, {"budget", "profile"});
  tune.value("--time", "DURATION", request->time, "About how long to measure for, from 1s to 40s (default: 20s)");
  tune.value("-o,--output", "FILE", request->output, "Write the profile here, and not among your profiles");
  tune.flag("--dry-run", request->dry_run, "Print the profile, and write nothing");
  tune.flag("--force", request->force, "Install the profile even if other programs spoil the measurement");
  tune.flag("--json", request->json, "Print the report as JSON");
  tune.on_run([request] { return run_tune(*request); });
}

}  // namespace clslice::cli
