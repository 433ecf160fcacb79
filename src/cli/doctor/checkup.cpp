#include "cli/doctor/checkup.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/devices.hpp"
#include "cli/doctor/compiler_check.hpp"
#include "cli/doctor/remedies.hpp"
#include "cli/enable/overview.hpp"
#include "cli/isolated.hpp"
#include "cli/route.hpp"
#include "cli/spinner.hpp"
#include "command/slice_queues.hpp"
#include "core/errors.hpp"
#include "driver/query.hpp"
#include "platform/gpu_family.hpp"
#include "platform/system_limits.hpp"
#include "program/self_test.hpp"

namespace clslice::cli {
namespace {

constexpr Duration patience_for_driver{60'000};
constexpr cl_device_info nvidia_has_watchdog = 0x4005;

Json milliseconds_or_null(std::optional<Duration> time) { return time ? Json(time->count()) : Json(); }

Json describe(const DeviceInfo& device, const ProfileChoice& choice, const Options& options,
              const std::filesystem::path& root) {
  const Profile profile = with_system_watchdog(choice.profile, root);
  const Duration budget = options.budget.value_or(profile.options.budget.value_or(default_budget));
  Json json{{"name", device.name},
            {"type", device.type_name()},
            {"family", gpu_family((device.type & CL_DEVICE_TYPE_CPU) == 0, device.vendor + ' ' + device.name)},
            {"platform", device.platform_name},
            {"version", device.version_text},
            {"driver_version", device.driver_version},
            {"compute_units", device.compute_units},
            {"profile", profile_as_json(choice.profile)},
            {"profile_reason", choice.reason},
            {"budget_ms", budget.count()},
            {"watchdog_ms", milliseconds_or_null(profile.watchdog)},
            {"queue_controls", Json::array()},
            {"warnings", Json::array()}};
  if (device.has_extension("cl_nv_device_attribute_query")) {
    json["watchdog_is_on"] = try_query<cl_bool>(driver().clGetDeviceInfo, device.id, nvidia_has_watchdog) != 0U;
  }
  for (const QueueControl& control : queue_controls(device, profile)) json["queue_controls"].push_back(control.effect);
  if (const auto warning = watchdog_warning(profile, budget)) json["warnings"].push_back(*warning);
  return json;
}

Json self_tests(std::size_t index) {
  const Spinner spinner(describe_device(all_devices().at(index)), Duration(1));
  const SelfTestResult ids = run_self_tests(spinner.context.get(), spinner.device_id);
  const ClockVerdict clock = test_clock(spinner);
  return {{"twins", ids.twins_work},
          {"offsets", ids.offsets_work},
          {"clock", clock.is_sane},
          {"clock_finding", clock.finding}};
}

Json limits_of(const std::vector<KernelGpu>& gpus, const std::filesystem::path& root) {
  Json limits = Json::array();
  for (const KernelGpu& gpu : gpus) {
    for (const SystemLimit& limit : read_limits(gpu.driver, root)) {
      limits.push_back({{"driver", limit.driver},
                        {"name", limit.name},
                        {"limit_ms", milliseconds_or_null(limit.time)},
                        {"is_known", limit.is_known},
                        {"is_watchdog", limit.is_watchdog},
                        {"source", limit.source},
                        {"note", limit.note}});
    }
  }
  return limits;
}

Json describe(const KernelGpu& gpu, const Json& devices, const std::filesystem::path& root) {
  const auto is_it = [&](const Json& device) { return device["family"] == gpu_family(true, gpu.driver); };
  const bool has_device = std::any_of(devices.begin(), devices.end(), is_it);
  return {{"driver", gpu.driver},
          {"model", gpu.model},
          {"has_opencl_device", has_device},
          {"remedies", has_device ? Texts{} : remedies_for(gpu, root)}};
}

}  // namespace

Json check_up(const std::filesystem::path& root, const Options& options) {
  const ProfileCatalog catalog(user_profile_folder());
  Texts problems = catalog.problems;
  const Json listing = isolated(patience_for_driver, [&] {
    Json found = Json::array();
    for (cl_device_id id : all_devices()) {
      const DeviceInfo device = describe_device(id);
      found.push_back(describe(device, profile_in_force(catalog, options, device, root), options, root));
    }
    return Json{{"devices", found}};
  });
  if (listing.contains("error")) {
    problems.push_back(listing["error"].get<std::string>() +
                       "; take files out of /etc/OpenCL/vendors to find which one");
  }
  Json devices = listing.value("devices", Json::array());
  for (std::size_t index = 0; index < devices.size(); ++index) {
    devices[index]["self_tests"] = isolated(patience_for_driver, [&] { return self_tests(index); });
  }

  const std::vector<KernelGpu> kernel_gpus = find_kernel_gpus(root);
  const Texts board = read_device_tree(root);
  Json gpus = Json::array();
  for (const KernelGpu& gpu : kernel_gpus) gpus.push_back(describe(gpu, devices, root));
  if (kernel_gpus.empty() && !board.empty()) {
    problems.emplace_back(
        "no kernel driver has taken this board's GPU; it needs a kernel with Panfrost, Panthor or "
        "Arm's driver, and a device tree in which the GPU is enabled");
  }
  if (devices.empty()) {
    problems.emplace_back("there is no OpenCL device; install your GPU's driver, or pocl-opencl-icd to run on the CPU");
  }
  Json route;
  try {
    const Route chosen = choose_route();
    route = {{"name", chosen.name()}, {"reason", chosen.reason}};
  } catch (const Error& error) {
    problems.push_back(std::string("clslice run cannot work: ") + error.what());
  }
  return {{"format", 1},
          {"sysroot", root.native()},
          {"board", board},
          {"gpus", gpus},
          {"limits", limits_of(kernel_gpus, root)},
          {"route", route},
          {"enabled", enabled_overview()},
          {"compiler", check_compiler()},
          {"devices", devices},
          {"problems", problems}};
}

}  // namespace clslice::cli
