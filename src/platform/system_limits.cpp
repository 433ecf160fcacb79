#include "platform/system_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice {
namespace {

using SystemLimits = std::vector<SystemLimit>;
using std::filesystem::path;

constexpr const char* unshown_limit = "this driver does not show it; usually 5 s, but 100 ms in some early drivers";

/// The whole numbers in a file. None if it holds anything else.
std::vector<double> numbers_in(const std::optional<std::string>& text) {
  std::vector<double> numbers;
  for (const std::string& word : split(text.value_or(""), " ,\t\r\n")) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc{} || end != word.data() + word.size()) return {};
    numbers.push_back(static_cast<double>(number));
  }
  return numbers;
}

SystemLimit watchdog(const char* driver, const char* name, const path& file, std::optional<Duration> time,
                     std::string note = "") {
  return {driver, name, time, true, true, file, std::move(note)};
}

SystemLimit unknown_watchdog(const char* driver, const char* name, const path& file, std::string note) {
  return {driver, name, std::nullopt, false, true, file, std::move(note)};
}

std::string not_understood(const std::string& text) {
  return fmt::format("'{}' is not understood", text.substr(0, 80));
}

/// The highest clock that devfreq may choose, in Hz.
std::optional<double> top_clock(const path& device) {
  for (const path& governor : entries_of(device / "devfreq")) {
    for (const char* name : {"available_frequencies", "max_freq"}) {
      const std::vector<double> clocks = numbers_in(read_attribute(governor / name));
      const auto top = std::max_element(clocks.begin(), clocks.end());
      if (top != clocks.end() && *top > 0) return *top;
    }
  }
  return std::nullopt;
}

SystemLimits job_slot_limits(const path& file, const std::string& text) {
  // Soft stop and hard stop for graphics and for compute, hard stop while dumping, then the three resets.
  const std::vector<double> times = numbers_in(text);
  // Early drivers show only what was written to the file, and zeros until then.
  if (times == std::vector<double>(8, 0)) return {unknown_watchdog("kbase", "compute hard stop", file, unshown_limit)};
  if (times.size() != 8 || *std::min_element(times.begin(), times.end()) <= 0) {
    return {unknown_watchdog("kbase", "compute hard stop", file, not_understood(text))};
  }
  return {{"kbase", "compute soft stop", Duration(times[1]), true, false, file, "until then, frames wait"},
          watchdog("kbase", "compute hard stop", file, Duration(times[3])),
          {"kbase", "graphics hard stop", Duration(times[2]), true, false, file, ""},
          {"kbase", "compute reset", Duration(times[6]), true, false, file, ""}};
}

SystemLimit progress_limit(const path& file, const std::string& text) {
  const char* name = "progress timeout";
  const std::vector<double> cycles = numbers_in(text);
  if (cycles.size() != 1 || cycles[0] <= 0) return unknown_watchdog("kbase", name, file, not_understood(text));
  const std::optional<double> clock = top_clock(file.parent_path());
  if (!clock) return unknown_watchdog("kbase", name, file, text + " cycles, of a clock that cannot be read");
  return watchdog("kbase", name, file, Duration(1000 * cycles[0] / *clock),
                  fmt::format("{} cycles at {:g} MHz", text, *clock / 1e6));
}

SystemLimits kbase_limits(const path& root) {
  const std::optional<path> device = kbase_device(root);
  if (!device) return {};
  if (const auto text = read_attribute(*device / "js_timeouts")) return job_slot_limits(*device / "js_timeouts", *text);
  const path progress = *device / "progress_timeout";
  if (const auto text = read_attribute(progress)) return {progress_limit(progress, *text)};
  return {unknown_watchdog("kbase", "hard stop", *device, unshown_limit)};
}

SystemLimit amdgpu_ring_limit(const char* name, const path& file, double time, const char* note = "") {
  if (time == 0) return unknown_watchdog("amdgpu", name, file, "the kernel's default: 2 s in recent ones, else 10 s");
  return watchdog("amdgpu", name, file, time > 0 ? std::optional(Duration(time)) : std::nullopt, note);
}

/// The values that amdgpu.lockup_timeout was given, each with its file. Those that take precedence come last.
std::vector<std::pair<path, std::string>> given_lockup_timeouts(const path& root) {
  std::vector<std::pair<path, std::string>> given;
  const auto add = [&](const path& file, const std::vector<std::string>& words, std::string_view key) {
    for (const std::string& word : words) {
      if (starts_with(word, key)) given.emplace_back(file, word.substr(key.size()));
    }
  };
  for (const path& file : entries_of(root / "etc/modprobe.d")) {
    if (file.extension() != ".conf") continue;
    for (const std::string& line : split(read_attribute(file).value_or(""), "\r\n")) {
      const std::vector<std::string> words = split(line, " \t");
      if (words.size() > 2 && words[0] == "options" && words[1] == "amdgpu") add(file, words, "lockup_timeout=");
    }
  }
  const path command_line = root / "proc/cmdline";
  add(command_line, split(read_attribute(command_line).value_or(""), " \t"), "amdgpu.lockup_timeout=");
  return given;
}

SystemLimits amdgpu_limits(const path& root) {
  path file = root / "sys/module/amdgpu/parameters/lockup_timeout";
  const auto text = read_attribute(file);
  if (!text) return {};
  std::vector<double> times = numbers_in(text);
  if (times.empty() && !text->empty()) return {unknown_watchdog("amdgpu", "ring timeout", file, not_understood(*text))};
  // All but the newest drivers truncate the list at its first comma as they parse it, so sysfs shows only the first
  // value.
  if (const auto given = given_lockup_timeouts(root); times.size() == 1 && !given.empty()) {
    const std::vector<double> list = numbers_in(given.back().second);
    if (list.size() > 1 && list[0] == times[0]) std::tie(file, times) = std::pair(given.back().first, list);
  }
  if (times.empty()) times = {0};
  // A long kernel can also starve the desktop's ring until that times out, so both count.
  if (times.size() == 1)
    return {amdgpu_ring_limit("ring timeout", file, times[0], "older kernels do not apply it to compute rings")};
  return {amdgpu_ring_limit("graphics ring timeout", file, times[0]),
          amdgpu_ring_limit("compute ring timeout", file, times[1])};
}

SystemLimits radeon_limits(const path& root) {
  const path file = root / "sys/module/radeon/parameters/lockup_timeout";
  const auto text = read_attribute(file);
  if (!text) return {};
  const std::vector<double> times = numbers_in(text);
  if (times.size() != 1) return {unknown_watchdog("radeon", "lockup timeout", file, not_understood(*text))};
  return {watchdog("radeon", "lockup timeout", file, times[0] > 0 ? std::optional(Duration(times[0])) : std::nullopt)};
}

SystemLimits i915_limits(const path& root) {
  for (const path& card : entries_of(root / "sys/class/drm")) {
    const path file = card / "engine/rcs0/preempt_timeout_ms";
    const std::vector<double> times = numbers_in(read_attribute(file));
    if (times.size() != 1) continue;
    return {
        watchdog("i915", "pre-emption timeout", file, times[0] > 0 ? std::optional(Duration(times[0])) : std::nullopt)};
  }
  return {};
}

}  // namespace

std::optional<path> kbase_device(const path& root) {
  // A copy of sysfs often has the devices without the links that lead to them.
  std::vector<path> devices{root / "sys/class/misc/mali0/device"};
  for (const path& device : entries_of(root / "sys/devices/platform")) {
    if (contains(device.filename().native(), "gpu") || contains(device.filename().native(), "mali")) {
      devices.push_back(device);
    }
  }
  std::error_code ignored;
  for (const char* file : {"js_timeouts", "progress_timeout", "gpuinfo"}) {
    for (const path& device : devices) {
      if (exists(device / file, ignored)) return device;
    }
  }
  return std::nullopt;
}

std::vector<std::string> drivers_with_readable_limits() { return {"kbase", "amdgpu", "radeon"}; }

std::vector<SystemLimit> read_limits(const std::string& driver, const path& root) {
  if (driver == "kbase") return kbase_limits(root);
  if (driver == "amdgpu") return amdgpu_limits(root);
  if (driver == "radeon") return radeon_limits(root);
  if (driver == "i915") return i915_limits(root);
  constexpr const char* fixed = "the driver's source";
  if (driver == "panfrost") return {watchdog("panfrost", "job timeout", fixed, Duration(500), "it cannot be changed")};
  if (driver == "panthor") {
    return {watchdog("panthor", "job timeout", fixed, Duration(5000), "it cannot be changed"),
            unknown_watchdog("panthor", "progress timeout", fixed, "2621440000 cycles, which is 2.6 s at 1 GHz")};
  }
  return {};
}

std::vector<std::string> read_device_tree(const path& root) {
  for (const char* file : {"sys/firmware/devicetree/base/compatible", "proc/device-tree/compatible"}) {
    if (const auto text = read_attribute(root / file)) return split(*text, std::string_view("\0\r\n", 3));
  }
  return {};
}

}  // namespace clslice
