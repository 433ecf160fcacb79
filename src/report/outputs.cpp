#include "report/outputs.hpp"

#include <cstdlib>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

std::optional<std::string> variable_text(const char* name) {
  const char* value = secure_getenv(name);
  const std::string_view text = trim(value != nullptr ? value : "");
  return text.empty() ? std::nullopt : std::optional(std::string(text));
}

bool is_switched_on(const char* variable) {
  try {
    return parse_switch(variable_text(variable).value_or("off"));
  } catch (const Error& error) {
    throw bad_input("{}: {}", variable, error.what());
  }
}

}  // namespace

bool is_asked_to_observe() { return is_switched_on(Outputs::observe_variable); }

Outputs Outputs::resolved() const {
  Outputs outputs = *this;
  for (auto [path, variable] :
       {std::pair(&outputs.report, report_variable), std::pair(&outputs.trace, trace_variable)}) {
    if (!*path) *path = variable_text(variable);
    if (*path == "") throw bad_input("the name of a report or a trace is empty");
    if (*path) *path = std::filesystem::absolute(**path).native();
  }
  if (outputs.report && outputs.report == outputs.trace) {
    throw bad_input("the report and the trace are both '{}'; give each a file of its own", *outputs.report);
  }
  if (std::error_code ignored; outputs.trace && std::filesystem::exists(*outputs.trace, ignored) &&
                               !std::filesystem::is_regular_file(*outputs.trace, ignored)) {
    throw bad_input("a trace needs a regular file, which '{}' is not", *outputs.trace);
  }
  outputs.observe = observe || is_asked_to_observe();
  outputs.summary = summary || (variable_text(summary_variable) ? is_switched_on(summary_variable)
                                                                : outputs.observe && !outputs.report);
  return outputs;
}

}  // namespace clslice
