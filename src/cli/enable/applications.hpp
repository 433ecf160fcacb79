// Enabling and disabling one application, in the user's folder of launchers.
#pragma once

#include <string>
#include <vector>

#include "cli/enable/launchers.hpp"
#include "cli/enable/wrapping.hpp"

namespace clslice::cli {

// These two return what they did, as sentences for the user, and throw Error.

/// `all` is what all_launchers() gives. A launcher that is enabled already is brought up to date.
std::string enable_application(const Launcher& launcher, const Wrapper& wrapper, const std::vector<Launcher>& all);

std::string disable_application(const Launcher& launcher);

/// For one that is enabled: why it may not work as it should, with the remedy. Empty if all is well.
std::string application_problem(const Launcher& launcher);

}  // namespace clslice::cli
