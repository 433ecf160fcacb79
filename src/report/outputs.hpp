#pragma once

#include <optional>
#include <string>

namespace clslice {

/// What to tell of a program's launches. These are about a process, not a device, so no profile can set them.
struct Outputs {
  static constexpr const char* report_variable = "CLSLICE_REPORT";
  static constexpr const char* trace_variable = "CLSLICE_TRACE";
  static constexpr const char* summary_variable = "CLSLICE_SUMMARY";

  std::optional<std::string> report;
  std::optional<std::string> trace;
  bool summary = false;

  /// With what is unset taken from the variables, and with paths that survive a change of folder. Throws Error.
  Outputs resolved() const;
};

}  // namespace clslice
