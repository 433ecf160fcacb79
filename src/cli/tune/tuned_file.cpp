#include "cli/tune/tuned_file.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/profile_catalog.hpp"
#include "platform/system_limits.hpp"

namespace clslice::cli {
namespace {

std::string file_name_for(const DeviceInfo& device) {
  std::string name = lower_case(lasting_name(device).substr(0, 80) + ' ' + device.platform_name.substr(0, 40));
  const auto is_unfit = [](char byte) { return (byte < 'a' || byte > 'z') && (byte < '0' || byte > '9'); };
  std::replace_if(name.begin(), name.end(), is_unfit, ' ');
  std::string file = "tuned";
  for (const std::string& word : split(name, " ")) file += '-' + word;
  return file + ".toml";
}

}  // namespace

std::string lasting_name(const DeviceInfo& device) { return device.name.substr(0, device.name.find(" (")); }

std::string tuned_profile_text(const DeviceInfo& device, const Tuning& tuning, const std::string& findings) {
  const Texts board = read_device_tree("/");
  const ProfileFile parent = ProfileCatalog({}).choose(device, board).profile;
  ProfileFile profile = tuning.profile;
  static_cast<Match&>(profile) = {{device.platform_name}, {lasting_name(device)}, {}, {}, {device.type_name()}, {}};
  profile.description = fmt::format("{} under {}", lasting_name(device), device.platform_name);
  profile.basis = tuning.is_spoiled ? ProfileFile::Basis::unstated : ProfileFile::Basis::measured;
  profile.evidence = fmt::format("By clslice tune " CLSLICE_VERSION " on {}{}, driver {} ({}).", device.name,
                                 board.empty() ? "" : " in " + board[0], device.driver_version, device.version_text);
  if (tuning.is_spoiled) profile.evidence += " Other programs spoiled the measurement.";

  std::string text;
  for (const std::string& line : split(findings, "\n")) text += "# " + line + '\n';
  const std::vector<Setting> inherited = settings_of(parent);
  bool has_watchdog = false;
  for (const Setting& setting : settings_of(profile)) {
    const std::string& key = setting.key;
    const auto is_same = [&](const Setting& other) { return other.key == key && other.value == setting.value; };
    // A watchdog on its own would switch off the reading of the system's.
    const bool is_own = key == "format" || key == "basis" || starts_with(key, "match.") ||
                        tuning.measured_keys.count(key) != 0 || (key == "watchdog_from" && has_watchdog);
    if (!is_own && std::any_of(inherited.begin(), inherited.end(), is_same)) continue;
    has_watchdog = has_watchdog || key == "watchdog";
    text += key + " = " + to_toml(setting.value) + '\n';
    if (key == "format") text += "inherits = " + to_toml(parent.name) + '\n';
  }
  return text;
}

std::filesystem::path tuned_profile_path(const DeviceInfo& device) {
  if (user_profile_folder().empty()) throw bad_input("there is no home folder for the profile; give --output FILE");
  std::error_code reported_on_writing;
  create_directories(user_profile_folder(), reported_on_writing);
  return user_profile_folder() / file_name_for(device);
}

}  // namespace clslice::cli
