// The CLSLICE_* variables that are not options, and the check for misspelt ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clslice {

/// If off, the layer does nothing, and no rule applies. If on, the layer slices on every device, whatever a rule says.
inline constexpr const char* enabled_variable = "CLSLICE_ENABLED";

/// Set by `clslice enable --all`. It tells the layer that nobody asked for it in this program in particular.
inline constexpr const char* session_variable = "CLSLICE_SESSION";

/// The unknown variables that a parent process has warned of already, separated by spaces.
inline constexpr const char* warned_variable = "CLSLICE_WARNED";

/// Every variable that any part of clslice reads.
std::vector<std::string> known_variables();

struct UnknownVariable {
  std::string name;
  std::string warning;
};

/// Those of `environment` that look like ours and are not. It is a list such as `environ`, and may be null.
std::vector<UnknownVariable> unknown_variables(const char* const* environment);

/// The one of `names` that the fewest typing mistakes turn into `typed`, in any letter case. Empty if there are none.
std::string nearest_name(std::string_view typed, const std::vector<std::string>& names);

}  // namespace clslice
