#pragma once

#include <optional>

#include "command/warning_filter.hpp"

namespace clslice {

/// Why a slice has failed, if it has: either the driver says so, or its watchdog may have killed it silently.
std::optional<Error> slice_failure(const Outcome& outcome, const Profile& profile, WarningFilter& warnings);

}  // namespace clslice
