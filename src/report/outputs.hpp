#pragma once

#include <optional>
#include <string>

namespace clslice {

/// What to tell of a program's launches. These are about a process, not a device, so no profile can set them.
struct Outputs {
  static constexpr const char* report_variable = "CLSLICE_REPORT";
  static constexpr const char* trace_variable = "CLSLICE_TRACE";
  static constexpr const char* summary_variable = "CLSLICE_SUMMARY";
  static constexpr const char* observe_variable = "CLSLICE_OBSERVE";

  std::optional<std::string> report;
  std::optional<std::string> trace;
  bool summary = false;

  /// Launches are measured, and nothing is changed. It implies a summary, unless there is a report.
  bool observe = false;

  /// With what is unset taken from the variables, and with paths that survive a change of folder. Throws Error.
  Outputs resolved() const;
};

/// What the variable says. Throws Error.
bool is_asked_to_observe();

}  // namespace clslice
