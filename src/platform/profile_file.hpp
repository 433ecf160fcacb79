// The stored form of a profile. docs/reference/profiles.md describes it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "platform/profile.hpp"
#include "platform/settings.hpp"

namespace clslice {

/// The devices that a profile is for. Each list that is not empty is a condition, which holds if the subject contains
/// any of its texts, in any letter case.
struct Match {
  Texts platform;
  Texts device;
  Texts vendor;  ///< The device's.
  Texts driver;  ///< The device's version and the driver's.
  Texts type;
  Texts device_tree;
};

/// A profile, with the extra data that is needed only to choose it and to show it.
struct ProfileFile : Profile, Match {
  enum class Basis { unstated, derived, measured };

  std::string path;  ///< Empty if it is built in.
  std::string description;
  Basis basis = Basis::unstated;
  std::string evidence;  ///< Measured on what, or derived from what.

  std::map<std::string, Value> option_values;  ///< Profile::options, as they were written.
};

/// The built-in profile of a name, or null.
using FindParent = std::function<const ProfileFile*(const std::string& name)>;

/// Starts from the profile that `inherits` names. With no such key, a file amends the built-in profile of its own name,
/// if there is one. Throws an Error that names the file, the line and the key.
ProfileFile parse_profile(std::string_view text, const std::string& name, const std::string& path,
                          const FindParent& find_parent);

/// Sets one key as a line of the file would. Throws Error.
void set_key(ProfileFile& profile, const std::string& key, const Value& value);

/// Every key with its value in force, inherited or not.
std::vector<Setting> settings_of(const ProfileFile& profile);

/// A file that stands alone and gives the same profile.
std::string to_toml(const ProfileFile& profile);

}  // namespace clslice
