// The profiles there are, built in and the user's, and the choice among them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/profile_file.hpp"

namespace clslice {

/// Where the user's profiles are. Empty if the user has no home.
std::filesystem::path user_profile_folder();

const std::vector<ProfileFile>& built_in_profiles();

/// `wanted` is a file if it has a '/' or ends in ".toml". Otherwise it is the name of a profile in `folder`, or of a
/// built-in one. Throws Error.
ProfileFile find_profile(const std::string& wanted, const std::filesystem::path& folder);

struct ProfileChoice {
  ProfileFile profile;
  std::string reason;
};

struct ProfileCatalog {
  /// A file that cannot be used is left out, and is among the problems.
  explicit ProfileCatalog(const std::filesystem::path& folder);

  /// Among the profiles whose conditions all hold, prefers one that the user added, then the one with the most
  /// conditions, then the one that matched the most text. If there is no device tree, conditions on it are ignored.
  ProfileChoice choose(const DeviceInfo& device, const Texts& device_tree) const;

  std::vector<ProfileFile> profiles;  ///< By name. A user's replaces the built-in one of its name.
  Texts problems;
};

/// `profile` with the shortest watchdog of the drivers in its watchdog_from, if the system gives them.
Profile with_system_watchdog(Profile profile, const std::filesystem::path& root);

}  // namespace clslice
