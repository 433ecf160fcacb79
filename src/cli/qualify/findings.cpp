#include "cli/qualify/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace clslice::cli {
namespace {

// As tune has it.
constexpr double most_late_part = 0.02;
constexpr double least_throughput_percent = 70;

std::string time_in(const Json& object, const char* key) { return to_text(Duration(object.at(key).get<double>())); }

std::string text_in(const Json& object, const char* key) { return object.at(key).get<std::string>(); }

bool drops_frames(const Json& load) {
  return load.at("late_frames").get<double>() > most_late_part * load.at("frames").get<double>();
}

std::string in_words(std::string name) {
  std::replace(name.begin(), name.end(), '_', ' ');
  return name;
}

/// The reasons why clslice is limited on this device, as one clause each.
std::vector<std::string> shortfalls_of(const Json& report) {
  std::vector<std::string> shortfalls;
  for (const auto& [name, check] : report.at("checks").items()) {
    if (check.at("outcome") == "unavailable") {
      shortfalls.push_back("the " + name + " check found its method unavailable");
    } else if (check.at("outcome") != "exact") {
      shortfalls.push_back(name + " failed its check, and must stay off as the profile has it");
    }
  }
  if (report.at("tuning").contains("error")) shortfalls.emplace_back("tuning did not finish");
  for (const auto& [key, load] : report.at("sliced").items()) {
    const std::string name = in_words(key);
    if (!load.contains("frames")) {
      shortfalls.push_back("the " + name + " was not measured");
    } else if (drops_frames(load)) {
      shortfalls.push_back("frames were late beside the " + name);
    } else if (const double percent = load.at("throughput_percent"); percent < least_throughput_percent) {
      shortfalls.push_back(fmt::format("the {} ran at {:.0f}% of the device's speed", name, percent));
    }
  }
  return shortfalls;
}

Json graded(const char* grade, const std::string& text) { return {{"grade", grade}, {"text", text}}; }

}  // namespace

std::string check_text(const Json& check) { return text_in(check, "outcome") + ": " + text_in(check, "detail"); }

std::string load_text(const Json& load) {
  if (load.contains("skipped")) return "not measured: " + text_in(load, "skipped");
  if (load.contains("error")) return "failed: " + text_in(load, "error");
  std::string text = fmt::format("{} of {} frames were late, and the longest took {}", load.at("late_frames").dump(),
                                 load.at("frames").dump(), time_in(load, "longest_wait_ms"));
  if (!load.contains("throughput_percent")) return text + ". The probe is " + text_in(load, "probe");
  return text + fmt::format("; {:.0f}% of the device's speed", load.at("throughput_percent").get<double>());
}

std::string watchdog_text(const Json& watchdog) {
  for (const char* key : {"skipped", "error"}) {
    if (watchdog.contains(key)) return "not learned: " + text_in(watchdog, key);
  }
  return fmt::format("a work-group of {} was {}, and ended after {}", time_in(watchdog, "work_ms"),
                     text_in(watchdog, "outcome"), time_in(watchdog, "ended_after_ms"));
}

Json qualification_verdict(const Json& report) {
  std::vector<std::string> faults;
  for (const auto& [name, check] : report.at("checks").items()) {
    if (check.contains("is_off_by_default")) continue;
    if (check.at("outcome") == "wrong") faults.push_back("the " + name + " check gave wrong results");
    if (check.at("outcome") == "failed") faults.push_back("the " + name + " check did not finish");
  }
  for (const auto& [key, load] : report.at("sliced").items()) {
    if (load.contains("error")) faults.push_back("the " + in_words(key) + " did not finish");
  }
  if (!faults.empty()) {
    return graded("unsafe", fmt::format("Do not rely on clslice on this device: {}.", fmt::join(faults, "; ")));
  }

  const std::string exact = "clslice gave exact results on this device";
  const Json& idle = report.at("idle");
  if (report.at("tuning").value("is_spoiled", false))
    return graded("unknown", exact + ". Other programs spoiled the timings; close them, and qualify again.");
  if (!idle.contains("frames") || drops_frames(idle))
    return graded("unknown", exact + ". Frames were late or missing even with no load, so its effect is not known.");

  const std::string caveat = idle.at("has_real_frames") == true
                                 ? ""
                                 : " There was no OpenGL ES, so another queue's kernels stood in for frames.";
  const std::vector<std::string> shortfalls = shortfalls_of(report);
  if (shortfalls.empty())
    return graded("good", exact + ", and kept 60 frames a second beside every kind of work." + caveat);
  return graded("limited", fmt::format("{}, but {}.{}", exact, fmt::join(shortfalls, "; "), caveat));
}

// NOLINTNEXTLINE(misc-no-recursion): the report is a few levels deep.
void remove_personal_data(Json& json, std::string_view linux_release) {
  if (json.is_structured()) {
    for (Json& part : json) remove_personal_data(part, linux_release);
  }
  if (!json.is_string()) return;
  auto& text = json.get_ref<std::string&>();
  // What follows the numbers is chosen by whoever built the kernel, and may be their name. Mesa quotes all of it.
  const std::size_t numbers = std::min(linux_release.find_first_not_of("0123456789."), linux_release.size());
  for (std::size_t at = 0; (at = text.find(linux_release, at)) != std::string::npos; ++at)
    text.erase(at + numbers, linux_release.size() - numbers);

  // A folder's name may have spaces, so all goes from the start of a path to the last slash of its line.
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    if (at != 0 && !contains(" \n'\"(=:", text.substr(at - 1, 1))) continue;
    text.replace(at, text.rfind('/', text.find('\n', at)) - at, "...");
    at += 3;
  }
}

}  // namespace clslice::cli
