// Each option is declared once, in option_table(). The API, flags, variables and profiles all go through it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "clslice/options.hpp"

namespace clslice {

struct OptionSpec {
  std::string_view name;        ///< As in Options and in profiles.
  std::string_view value_name;  ///< For help texts. Empty if its flag takes no value, and stands for "on".
  std::string_view help;
  void (*parse)(Options&, std::string_view text);
  void (*inherit)(Options&, const Options& fallback);

  std::string variable() const;  ///< CLSLICE_MAX_GROUPS
  std::string flag() const;      ///< --max-groups
};

const std::vector<OptionSpec>& option_table();

/// In any letter case, and with '-' or '_'. Throws an Error that lists the options.
const OptionSpec& option_named(std::string_view name);

const char* name_of(Priority priority);

/// Throws Error if a value that is set is out of range.
void check_ranges(const Options& options);

/// `options`, with whatever it leaves unset taken from `fallback`.
Options with_fallback(Options options, const Options& fallback);

/// Reads the CLSLICE_* variables through `lookup`, which is getenv outside tests. An empty variable counts as unset.
Options options_from_variables(const std::function<const char*(const char*)>& lookup);

}  // namespace clslice
