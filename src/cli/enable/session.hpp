// Enabling clslice for the user's whole session, by a file in environment.d.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/route.hpp"

namespace clslice::cli {

// All of these throw Error.

std::filesystem::path session_file();

/// The layer that the file names. Empty if the session is not enabled.
std::optional<std::filesystem::path> session_layer();

// These two return what they did, as sentences for the user. Lines that the user has added or changed are kept.

std::string enable_session(const Route& route);
std::string disable_session();

}  // namespace clslice::cli
