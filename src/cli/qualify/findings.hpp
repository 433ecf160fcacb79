// The report of clslice qualify, in words. docs/reference/qualify.md describes its JSON.
#pragma once

#include <string>

#include "cli/output.hpp"

namespace clslice::cli {

std::string check_text(const Json& check);
std::string load_text(const Json& load);
std::string watchdog_text(const Json& watchdog);

/// A "grade", which is "good", "limited", "unsafe" or "unknown", and a "text".
Json qualification_verdict(const Json& report);

/// Leaves only the last part of each path in its texts, since the folders may hold the user's name, and only the
/// numbers of the kernel's release.
void remove_personal_data(Json& json, std::string_view linux_release);

}  // namespace clslice::cli
