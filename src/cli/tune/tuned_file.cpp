#include "cli/tune/tuned_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/profile_catalog.hpp"
#include "platform/system_limits.hpp"

namespace clslice::cli {
namespace {

/// Mesa goes on with its own and the kernel's versions, in brackets.
std::string lasting_name(const DeviceInfo& device) { return device.name.substr(0, device.name.find(" (")); }

std::string file_name_for(const DeviceInfo& device) {
  std::string name = lower_case(lasting_name(device).substr(0, 80) + ' ' + device.platform_name.substr(0, 40));
  const auto is_unfit = [](char byte) { return (byte < 'a' || byte > 'z') && (byte < '0' || byte > '9'); };
  std::replace_if(name.begin(), name.end(), is_unfit, ' ');
  std::string file = "tuned";
  for (const std::string& word : split(name, " ")) file += '-' + word;
  return file + ".toml";
}

}  // namespace

std::string tuned_profile_text(const DeviceInfo& device, const Tuning& tuning, const std::string& findings) {
  const Texts board = read_device_tree("/");
  const ProfileFile parent = ProfileCatalog({}).choose(device, board).profile;
  ProfileFile profile = tuning.profile;
  static_cast<Match&>(profile) = {{device.platform_name}, {lasting_name(device)}, {}, {device.type_name()}, {}};
  profile.description = fmt::format("{} under {}", lasting_name(device), device.platform_name);
  profile.basis = ProfileFile::Basis::measured;
  profile.evidence = fmt::format("By clslice tune " CLSLICE_VERSION " on {}{}, driver {} ({}).", device.name,
                                 board.empty() ? "" : " in " + board[0], device.driver_version, device.version_text);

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

TunedFile::TunedFile(const std::optional<std::string>& output, const DeviceInfo& device) {
  std::error_code error;
  if (output) {
    path_ = *output;
  } else if (user_profile_folder().empty()) {
    throw bad_input("there is no home folder for the profile; give --output FILE");
  } else {
    create_directories(user_profile_folder(), error);
    path_ = user_profile_folder() / file_name_for(device);
  }
  if (!path_.has_filename() || (exists(path_, error) && !is_regular_file(path_, error))) {
    throw bad_input("cannot write the profile to '{}': it is not a plain file", path_.native());
  }
  if (access(absolute(path_).parent_path().c_str(), W_OK) != 0) {
    throw bad_input("cannot write {}: {}", path_.native(), std::strerror(errno));
  }
}

void TunedFile::write(const std::string& text) const {
  // A program that starts meanwhile must not find half a profile.
  const std::filesystem::path draft = fmt::format("{}.{}.new", path_.native(), getpid());
  std::error_code error;
  if (!(std::ofstream(draft) << text << std::flush)) error.assign(errno, std::generic_category());
  if (!error && exists(path_, error)) {
    copy_file(path_, path_.native() + ".old", std::filesystem::copy_options::overwrite_existing, error);
  }
  if (!error) rename(draft, path_, error);
  if (!error) return;
  std::remove(draft.c_str());
  throw failure(0, "cannot write {}: {}. The profile is:\n{}", path_.native(), error.message(), text);
}

}  // namespace clslice::cli
