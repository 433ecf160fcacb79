// clslice profile. docs/reference/profiles.md is its manual.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/devices.hpp"
#include "cli/subcommands.hpp"

namespace clslice::cli {
namespace {

struct ProfileRequest {
  std::optional<std::string> wanted;
  std::optional<std::string> device;
  bool json = false;
};

int list_profiles(const ProfileRequest& request) {
  const ProfileCatalog catalog(user_profile_folder());
  std::size_t width = 0;
  for (const ProfileFile& profile : catalog.profiles) width = std::max(width, profile.name.size());

  Json list = Json::array();
  std::string text;
  for (const ProfileFile& profile : catalog.profiles) {
    list.push_back(profile_as_json(profile));
    text += fmt::format("{:{}}  {:8}  {}{}\n", profile.name, width, list.back()["basis"].get<std::string>(),
                        profile.description, profile.path.empty() ? "" : " [" + profile.path + ']');
  }
  request.json ? print_json({{"profiles", list}, {"problems", catalog.problems}}) : print(text);
  for (const std::string& problem : catalog.problems) print_warning(problem);
  return catalog.problems.empty() ? exit_success : exit_bad_input;
}

ProfileChoice profile_to_show(const ProfileRequest& request) {
  if (request.wanted) return {find_profile(*request.wanted, user_profile_folder()), ""};
  const ProfileCatalog catalog(user_profile_folder());
  for (const std::string& problem : catalog.problems) print_warning(problem);
  const DeviceInfo device = selected_device(request.device);
  ProfileChoice choice = profile_in_force(catalog, with_environment({}), device);
  choice.reason = fmt::format("# Chosen for {}: {}.\n", device.name, choice.reason);
  return choice;
}

int show_profile(const ProfileRequest& request) {
  const auto [profile, comment] = profile_to_show(request);
  if (request.json) {
    print_json(profile_as_json(profile));
  } else {
    print(fmt::format("# {} ({})\n{}{}", profile.name, origin_of(profile), comment, to_toml(profile)));
  }
  const Duration budget = profile.options.budget.value_or(default_budget);
  if (const auto warning = watchdog_warning(with_system_watchdog(profile, "/"), budget)) print_warning(*warning);
  return exit_success;
}

}  // namespace

void add_profile(Command& root) {
  const auto request = std::make_shared<ProfileRequest>();
  Command profile = root.subcommand("profile", "List and show the settings for each kind of device");

  Command list = profile.subcommand("list", "List the built-in profiles and your own");
  list.flag("--json", request->json, "Print them as JSON");
  list.on_run([request] { return list_profiles(*request); });

  Command show = profile.subcommand("show", "Check a profile, and print every value that it gives");
  show.value("profile", "NAME|FILE", request->wanted, "Default: the one that is chosen for the device");
  add_device_flag(show, request->device);
  show.flag("--json", request->json, "Print it as JSON");
  show.on_run([request] { return show_profile(*request); });
}

}  // namespace clslice::cli
