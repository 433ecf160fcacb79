// Where clslice is enabled, and the user's rules, for doctor and for enable --list.
#pragma once

#include <string>

#include "cli/output.hpp"

namespace clslice::cli {

/// What cannot be read is among its "problems".
Json enabled_overview();

std::string overview_as_text(const Json& overview);

}  // namespace clslice::cli
