// clslice qualify. docs/reference/qualify.md is its manual. This process loads no driver: each step runs in a child.
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/devices.hpp"
#include "cli/isolated.hpp"
#include "cli/output_file.hpp"
#include "cli/qualify/exactness.hpp"
#include "cli/qualify/findings.hpp"
#include "cli/qualify/loads.hpp"
#include "cli/route.hpp"
#include "cli/subcommands.hpp"
#include "cli/tune/tuned_file.hpp"
#include "clslice/setup.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "platform/kernel_gpus.hpp"
#include "platform/system_limits.hpp"

namespace clslice::cli {
namespace {

constexpr int qualification_format = 1;

// A step gets its own time-out, or what is left of the whole run's if that is less.
constexpr Duration longest_qualification{285'000};
constexpr Duration patience_for_step{40'000};

// Beyond this limit, the single loop of the work-group that provokes the watchdog may not last long enough.
constexpr Duration longest_provoked_limit{10'000};

struct QualifyRequest {
  std::optional<std::string> device;
  std::optional<std::string> time;
  std::optional<std::string> output;
  bool whole = false;
  bool provoke = false;
  bool json = false;
};

/// The profile as a file that the layer can be given. It has no name, and goes with the process.
class ProfileOnTrial {
 public:
  ProfileOnTrial() {
    if (file_ == nullptr) throw failure(0, "cannot create a temporary file");
  }

  void set(const std::string& text) const {
    if (ftruncate(fileno(file_.get()), 0) != 0 || pwrite(fileno(file_.get()), text.data(), text.size(), 0) < 0)
      throw failure(0, "cannot write a temporary file");
  }

  std::string path() const { return fmt::format("/proc/{}/fd/{}", owner_, fileno(file_.get())); }

 private:
  const pid_t owner_ = getpid();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

utsname running_system() {
  utsname system{};
  uname(&system);
  return system;
}

Json describe_system() {
  const utsname system = running_system();
  const Texts board = read_device_tree("/");
  Json drivers = Json::array();
  for (const KernelGpu& gpu : find_kernel_gpus("/")) drivers.push_back({{"driver", gpu.driver}, {"model", gpu.model}});
  return {{"architecture", system.machine}, {"pointer_bits", 8 * sizeof(void*)},
          {"linux", system.release},        {"board", board},
          {"gpu_drivers", drivers},         {"route", choose_route().name()}};
}

class Qualification {
 public:
  Qualification(const QualifyRequest& request, OutputFile& file)
      : request_(request), file_(file), goal_{60, {}, measuring_time(request.time)} {}

  Json run() {
    identify();
    for (const ExactnessCheck& check : exactness_checks()) run_check(check);
    tune_device();
    report_["idle"] = run_load("Idle", Load::none, false);
    run_loads("sliced", false);
    if (request_.whole) run_loads("whole", true);
    report_["verdict"] = qualification_verdict(report_);
    if (request_.provoke) {
      // The machine may not survive this step.
      report_["watchdog"] = {{"error", "clslice did not survive the hang"}};
      save();
      sync();
      run_watchdog();
    }
    save();
    return report_;
  }

  void say(std::string label, const std::string& text) const {
    label[0] = static_cast<char>(std::toupper(label[0]));
    if (!request_.json) print(paragraph(label, text));
  }

 private:
  void save() {
    remove_personal_data(report_, running_system().release);
    file_.write(report_.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  }

  Json step(Duration patience, const std::function<Json(const DeviceInfo&)>& examine) const {
    const Duration left = deadline_ - std::chrono::steady_clock::now();
    if (left <= Duration::zero()) return {{"error", "the earlier steps took all the time"}};
    return isolated(std::min(patience, left),
                    [&] { return examine(describe_device(find_device(request_.device.value_or("")))); });
  }

  /// Only a built-in profile gives a report that others can compare with theirs.
  static ProfileFile built_in_profile_for(const DeviceInfo& device) {
    return ProfileCatalog({}).choose(device, read_device_tree("/")).profile;
  }

  Options options() const {
    Options options;
    options.profile = profile_.path();
    return options;
  }

  void identify() {
    report_["device"] = step(patience_for_step, [](const DeviceInfo& device) {
      return Json{{"name", lasting_name(device)},
                  {"vendor", device.vendor},
                  {"type", device.type_name()},
                  {"platform", device.platform_name},
                  {"version", device.version_text},
                  {"driver_version", device.driver_version},
                  {"compute_units", device.compute_units},
                  {"largest_group", device.most_group_items},
                  {"address_bits", device.address_bits},
                  {"extensions", split(device.extensions, " ")},
                  {"profile", built_in_profile_for(device).name}};
    });
    const Json& device = report_["device"];
    if (device.contains("error")) throw failure(0, "{}; see clslice doctor", device["error"].get<std::string>());
    const ProfileFile profile = find_profile(device["profile"], {});
    profile_.set(to_toml(profile));
    watchdog_ = with_system_watchdog(profile, "/").watchdog;
    suspends_ = !profile.options.suspend || profile.options.suspend->others != Suspend::off;
    say("Device", fmt::format("{}, with the profile {}", device["name"].get<std::string>(), profile.name));
  }

  void run_check(const ExactnessCheck& check) {
    Json finding = step(patience_for_step, [&](const DeviceInfo& device) { return check.run(device, options()); });
    if (finding.contains("error")) finding = {{"outcome", "failed"}, {"detail", finding["error"]}};
    if (std::string_view(check.name) == "suspension" && !suspends_) finding["is_off_by_default"] = true;
    say(check.name, check_text(finding));
    report_["checks"][check.name] = finding;
  }

  bool is_exact(const char* check) const { return report_.at("checks").at(check).at("outcome") == "exact"; }

  void tune_device() {
    const Json tuning = step(patience_for_step + 2 * goal_.time, [&](const DeviceInfo& device) {
      Json measurements;
      Tuning found = tune(device, built_in_profile_for(device), goal_, [&](const TuneFinding& finding) {
        measurements[lower_case(finding.label)] = finding.figures;
      });
      found.profile.evidence = "By clslice qualify.";
      return Json{{"is_spoiled", found.is_spoiled},
                  {"budget_ms", found.profile.options.budget.value_or(default_budget).count()},
                  {"measurements", measurements},
                  {"profile", to_toml(found.profile)}};
    });
    report_["tuning"] = tuning;
    if (tuning.contains("error")) return say("Tuning", "failed: " + tuning["error"].get<std::string>());
    if (tuning["is_spoiled"]) return say("Tuning", "other programs spoiled it, so the built-in profile stays");
    profile_.set(tuning["profile"]);
    say("Tuning", "the budget is " + to_text(Duration(tuning["budget_ms"].get<double>())));
  }

  /// Why the load would go to the driver in long pieces, or null.
  const char* danger_of(Load load) const {
    if (!is_exact("offsets") || !is_exact("twins")) return "it would run whole, since slicing failed its checks";
    if (load != Load::long_group || (is_exact("suspension") && suspends_)) return nullptr;
    return "it would freeze the desktop, since kernels are not suspended on this device";
  }

  Json run_load(const std::string& label, Load load, bool is_whole) const {
    const LoadTrial trial{load, is_whole, goal_.time / 5, watchdog_};
    const char* danger = is_whole || load == Load::none ? nullptr : danger_of(load);
    Json result =
        danger != nullptr
            ? Json{{"skipped", danger}}
            : step(patience_for_step, [&](const DeviceInfo& device) { return measure_load(device, options(), trial); });
    say(label, (is_whole ? "whole: " : "") + load_text(result));
    return result;
  }

  void run_loads(const char* key, bool is_whole) {
    report_[key] = {{"long_launch", run_load("Long launch", Load::long_launch, is_whole)},
                    {"long_group", run_load("Long group", Load::long_group, is_whole)},
                    {"stream", run_load("Stream", Load::stream, is_whole)}};
  }

  void run_watchdog() {
    if (!watchdog_ || *watchdog_ > longest_provoked_limit) {
      report_["watchdog"] = {{"skipped", "this driver has no known limit of up to " + to_text(longest_provoked_limit)}};
    } else {
      report_["watchdog"] = step(
          patience_for_step, [&](const DeviceInfo& device) { return provoke_watchdog(device, options(), *watchdog_); });
    }
    say("Watchdog", watchdog_text(report_["watchdog"]));
  }

  const QualifyRequest& request_;
  OutputFile& file_;
  const TuneGoal goal_;
  const std::chrono::time_point<std::chrono::steady_clock, Duration> deadline_ =
      std::chrono::steady_clock::now() + longest_qualification;
  const ProfileOnTrial profile_;
  std::optional<Duration> watchdog_;
  bool suspends_ = true;
  Json report_{{"format", qualification_format}, {"clslice", CLSLICE_VERSION}, {"system", describe_system()}};
};

int run_qualify(const QualifyRequest& request) {
  for (const OptionSpec& option : option_table()) unsetenv(option.variable().c_str());
  OutputFile file(request.output.value_or("clslice-qualify.json"), "report");
  Qualification qualification(request, file);
  if (request.whole) {
    print_warning(
        "--whole runs unsliced launches of up to 0.4 s back to back at the end, which nearly freezes the desktop for "
        "some seconds; a driver with a shorter limit than clslice knows of may kill them");
  }
  if (request.provoke) {
    print_warning(
        "--provoke-watchdog hangs the GPU on purpose at the end, which can end your desktop session or need a reboot; "
        "save your work now, or press Ctrl-C");
  }

  const Json report = qualification.run();
  if (request.json) print_json(report);
  qualification.say("Verdict", report.at("verdict").at("text"));
  qualification.say("Written", file.path().native() + ". Please attach it to a device report. No setting was changed.");
  return report.at("verdict").at("grade") == "unsafe" ? exit_failure : exit_success;
}

}  // namespace

void add_qualify(Command& root) {
  const auto request = std::make_shared<QualifyRequest>();
  Command qualify = root.subcommand("qualify", "Check that clslice is exact and helps on a device, and write a report");
  add_device_flag(qualify, request->device);
  qualify.value("--time", "DURATION", request->time,
                "About how long to tune for, from 1s to 40s; each load gets a fifth of it (default: 20s)");
  qualify.value("-o,--output", "FILE", request->output, "Write the report here (default: clslice-qualify.json)");
  qualify.flag("--whole", request->whole, "Also run the loads unsliced, which freezes the desktop for seconds");
  qualify.flag("--provoke-watchdog", request->provoke, "Hang the GPU on purpose, to learn how the driver reports it");
  qualify.flag("--json", request->json, "Print the report as JSON");
  qualify.on_run([request] { return run_qualify(*request); });
}

}  // namespace clslice::cli
