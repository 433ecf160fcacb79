#include "platform/profile_catalog.hpp"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embedded/profiles.hpp"
#include "platform/files.hpp"
#include "platform/system_limits.hpp"
#include "platform/user_folders.hpp"

namespace clslice {
namespace {

using std::filesystem::path;

const ProfileFile* named_among(const std::vector<ProfileFile>& profiles, const std::string& name) {
  const auto found =
      std::find_if(profiles.begin(), profiles.end(), [&](const auto& each) { return each.name == name; });
  return found != profiles.end() ? &*found : nullptr;
}

const ProfileFile* find_built_in(const std::string& name) { return named_among(built_in_profiles(), name); }

ProfileFile parse_built_in(const std::string& name) {
  for (const auto& [candidate, text] : embedded::profiles) {
    if (candidate != name) continue;
    ProfileFile parent;
    return parse_profile(text, name, "", [&](const std::string& wanted) { return &(parent = parse_built_in(wanted)); });
  }
  throw bad_input("no built-in profile is named '{}'", name);
}

bool has_profile_extension(const path& file) { return lower_case(file.extension().native()) == ".toml"; }

std::string profile_name_of(const path& file) { return lower_case(file.stem().native()); }

/// Editors leave hidden files beside the one that is open.
std::vector<path> profile_files_in(const path& folder) {
  std::vector<path> files;
  for (const path& file : entries_of(folder)) {
    if (has_profile_extension(file) && file.filename().native()[0] != '.') files.push_back(file);
  }
  return files;
}

ProfileFile load_profile(const path& file) {
  const auto text = read_start(file, most_settings_bytes + 1);
  if (!text) throw bad_input("{}: cannot read this profile: {}", file.native(), std::generic_category().message(errno));
  return parse_profile(*text, profile_name_of(file), file, find_built_in);
}

/// How well a profile's conditions describe a device.
struct Fit {
  bool holds = true;
  int conditions = 0;
  std::size_t matched_bytes = 0;
  std::string reason;

  void require(const char* what, const Texts& texts, const std::string& subject) {
    if (texts.empty()) return;
    const auto is_in_subject = [&](const std::string& text) { return contains(lower_case(subject), lower_case(text)); };
    const auto found = std::find_if(texts.begin(), texts.end(), is_in_subject);
    holds = holds && found != texts.end();
    if (!holds) return;
    matched_bytes += found->size();
    reason += fmt::format("{}the {} matches '{}'", conditions++ == 0 ? "" : ", ", what, *found);
  }
};

Fit fit_of(const Match& match, const DeviceInfo& device, const Texts& device_tree) {
  std::string board;
  for (const std::string& name : device_tree) board += name + '\n';

  Fit fit;
  fit.require("platform", match.platform, device.platform_name);
  fit.require("device", match.device, device.name);
  fit.require("vendor", match.vendor, device.vendor);
  fit.require("driver", match.driver, device.version_text + '\n' + device.driver_version);
  fit.require("type", match.type, device.type_name());
  if (!board.empty()) fit.require("device tree", match.device_tree, board);
  fit.holds = fit.holds && fit.conditions != 0;
  return fit;
}

}  // namespace

path user_profile_folder() {
  const path base = user_folder("XDG_CONFIG_HOME", ".config");
  return base.empty() ? base : base / "profiles";
}

const std::vector<ProfileFile>& built_in_profiles() {
  static const std::vector<ProfileFile> profiles = [] {
    std::vector<ProfileFile> all;
    for (const auto& file : embedded::profiles) all.push_back(parse_built_in(file.name));
    return all;
  }();
  return profiles;
}

Profile built_in_profile(const std::string& name) { return parse_built_in(name); }

ProfileFile find_profile(const std::string& wanted, const path& folder) {
  if (contains(wanted, "/") || has_profile_extension(wanted)) return load_profile(wanted);
  const std::string name = lower_case(trim(wanted));
  for (const path& file : profile_files_in(folder)) {
    if (profile_name_of(file) == name) return load_profile(file);
  }
  if (const ProfileFile* profile = find_built_in(name)) return *profile;

  std::string known;
  for (const ProfileFile& profile : ProfileCatalog(folder).profiles) known += profile.name + ", ";
  throw bad_input("there is no profile '{}'; give one of {}or a path such as ./my.toml", wanted, known);
}

ProfileCatalog::ProfileCatalog(const path& folder) {
  for (const path& file : profile_files_in(folder)) {
    try {
      if (const ProfileFile* other = named_among(profiles, profile_name_of(file))) {
        throw bad_input("{}: {} has the same name", file.native(), other->path);
      }
      profiles.push_back(load_profile(file));
    } catch (const Error& error) {
      problems.push_back(fmt::format("a profile is ignored: {}", error.what()));
    }
  }
  for (const ProfileFile& profile : built_in_profiles()) {
    if (named_among(profiles, profile.name) == nullptr) profiles.push_back(profile);
  }
  std::sort(profiles.begin(), profiles.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
}

ProfileChoice ProfileCatalog::choose(const DeviceInfo& device, const Texts& device_tree) const {
  ProfileChoice choice{*named_among(profiles, "default"), "no other profile matches"};
  std::tuple<bool, int, std::size_t> best{};
  for (const ProfileFile& profile : profiles) {
    const Fit fit = fit_of(profile, device, device_tree);
    // An amended built-in profile keeps its rank: a user's change to `mali` must not make it win over `rk3288`.
    const std::tuple rank(find_built_in(profile.name) == nullptr, fit.conditions, fit.matched_bytes);
    if (!fit.holds || rank <= best) continue;
    best = rank;
    choice = {profile, fit.reason};
  }
  return choice;
}

Profile with_system_watchdog(Profile profile, const path& root) {
  std::optional<Duration> shortest;
  for (const std::string& driver : profile.watchdog_from) {
    for (const SystemLimit& limit : read_limits(driver, root)) {
      if (!limit.is_watchdog) continue;
      const Duration time = (limit.is_known ? limit.time : profile.watchdog).value_or(Duration::max());
      shortest = std::min(time, shortest.value_or(time));
    }
  }
  if (shortest) profile.watchdog = *shortest == Duration::max() ? std::nullopt : shortest;
  return profile;
}

}  // namespace clslice
