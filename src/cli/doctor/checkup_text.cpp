#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/doctor/checkup.hpp"
#include "cli/doctor/compiler_check.hpp"
#include "cli/enable/overview.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

std::string time_or(const Json& milliseconds, const char* otherwise) {
  return milliseconds.is_null() ? otherwise : to_text(Duration(milliseconds.get<double>()));
}

std::string listed(const Json& texts) {
  std::string list;
  for (const Json& text : texts) list += (list.empty() ? "" : ", ") + text.get<std::string>();
  return list;
}

std::string paragraphs(const char* label, const Json& texts) {
  std::string all;
  for (const Json& text : texts) all += paragraph(label, text.get<std::string>());
  return all;
}

std::string limit_as_text(const Json& limit) {
  const std::string note = text_at(limit, "note");
  return paragraph("Limit", fmt::format("{}: {}{}", text_at(limit, "name"),
                                        time_or(limit["limit_ms"], limit["is_known"] ? "none" : "not known"),
                                        note.empty() ? "" : " (" + note + ')'));
}

std::string gpu_as_text(const Json& gpu, const Json& limits) {
  std::string text = fmt::format("\nKernel driver: {}\n", text_at(gpu, "driver"));
  if (!text_at(gpu, "model").empty()) text += paragraph("GPU", text_at(gpu, "model"));
  std::string source;  // A driver's limits are all from one.
  for (const Json& limit : limits) {
    if (limit["driver"] != gpu["driver"]) continue;
    text += limit_as_text(limit);
    source = text_at(limit, "source");
  }
  if (!source.empty()) text += paragraph("Read from", source);
  if (!gpu["has_opencl_device"]) text += paragraph("OpenCL", "This GPU has no OpenCL device.");
  return text + paragraphs("What to do", gpu["remedies"]);
}

std::string self_tests_as_text(const Json& tests) {
  if (tests.contains("error")) return paragraph("Self-tests", "FAILED to run: " + text_at(tests, "error"));
  const char* twins = tests["twins"] ? "passed" : "FAILED, so kernels with source run whole";
  const char* offsets = tests["offsets"] ? "passed" : "FAILED, so kernels with no source run whole";
  const std::string finding = text_at(tests, "clock_finding");
  return paragraph("Twin test", twins) + paragraph("Offset test", offsets) +
         paragraph("Clock test", tests["clock"] ? "passed: " + finding : finding + ", so slices need the host's clock");
}

std::string device_as_text(std::size_t index, const Json& device) {
  const Json& profile = device["profile"];
  std::string text = fmt::format("\nOpenCL device {}: {}\n", index, text_at(device, "name"));
  text += paragraph("Driver", fmt::format("{} {}; {}", text_at(device, "platform"), text_at(device, "driver_version"),
                                          text_at(device, "version")));
  text += paragraph("Profile", fmt::format("{} ({}; values {}), because {}", text_at(profile, "name"),
                                           profile["file"].is_null() ? "built in" : text_at(profile, "file"),
                                           text_at(profile, "basis"), text_at(device, "profile_reason")));
  text += paragraph("Budget", time_or(device["budget_ms"], ""));
  text += paragraph("Watchdog", device.value("watchdog_is_on", true) ? time_or(device["watchdog_ms"], "none")
                                                                     : "off for this GPU, says its driver");
  if (!device["queue_controls"].empty()) text += paragraph("Controls", listed(device["queue_controls"]));
  return text + self_tests_as_text(device["self_tests"]) + paragraphs("Warning", device["warnings"]);
}

}  // namespace

std::string checkup_as_text(const Json& checkup) {
  std::string text = "System\n";
  if (checkup["sysroot"] != "/") {
    text += paragraph("Tree", text_at(checkup, "sysroot") + ", but the OpenCL devices are this machine's");
  }
  if (!checkup["board"].empty()) text += paragraph("Board", listed(checkup["board"]));
  if (checkup["gpus"].empty()) text += paragraph("GPUs", "none found in sysfs");
  if (const Json& route = checkup["route"]; !route.is_null()) {
    text += paragraph("Route", text_at(route, "name") + ", since " + text_at(route, "reason"));
  }
  text += compiler_as_text(checkup["compiler"]);
  text += paragraphs("Problem", checkup["problems"]);
  text += '\n' + overview_as_text(checkup["enabled"]);
  for (const Json& gpu : checkup["gpus"]) text += gpu_as_text(gpu, checkup["limits"]);
  for (std::size_t index = 0; index < checkup["devices"].size(); ++index) {
    text += device_as_text(index, checkup["devices"][index]);
  }
  return text;
}

}  // namespace clslice::cli
