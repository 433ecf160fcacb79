// What the subcommands share about devices and their profiles.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "platform/profile_catalog.hpp"

namespace clslice::cli {

void add_device_flag(Command& command, std::optional<std::string>& selector);

/// By the rule of clslice::find_device. It reserves stdout first. Throws Error.
DeviceInfo selected_device(const std::optional<std::string>& selector);

/// `flags`, with what they leave unset taken from the CLSLICE_* variables. Throws Error.
Options with_environment(const Options& flags);

/// The choice that the engine makes under `options`, on the board whose tree is at `root`. Throws Error.
ProfileChoice profile_in_force(const ProfileCatalog& catalog, const Options& options, const DeviceInfo& device,
                               const std::filesystem::path& root = "/");

/// Its name, its file, and every key.
Json profile_as_json(const ProfileFile& profile);

/// "built in", or its file.
std::string origin_of(const ProfileFile& profile);

}  // namespace clslice::cli
