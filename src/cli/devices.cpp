#include "cli/devices.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "clslice/setup.hpp"
#include "core/option_table.hpp"
#include "platform/own_tools.hpp"
#include "platform/system_limits.hpp"

namespace clslice::cli {

void add_device_flag(Command& command, std::optional<std::string>& selector) {
  command.value("--device", "DEVICE", selector,
                "gpu, cpu, an index, or part of a name (default: the first GPU, else any)");
}

DeviceInfo selected_device(const std::optional<std::string>& selector) {
  reserve_stdout();
  keep_layer_out();
  return describe_device(find_device(selector.value_or("")));
}

Options with_environment(const Options& flags) { return with_fallback(flags, options_from_variables(secure_getenv)); }

ProfileChoice profile_in_force(const ProfileCatalog& catalog, const Options& options, const DeviceInfo& device,
                               const std::filesystem::path& root) {
  if (options.profile) return {find_profile(*options.profile, user_profile_folder()), "the profile option names it"};
  return catalog.choose(device, read_device_tree(root));
}

Json profile_as_json(const ProfileFile& profile) {
  Json json{{"name", profile.name}, {"file", profile.path.empty() ? Json() : Json(profile.path)}};
  for (const Setting& setting : settings_of(profile)) {
    std::visit([&](const auto& value) { json[setting.key] = value; }, setting.value);
  }
  return json;
}

std::string origin_of(const ProfileFile& profile) { return profile.path.empty() ? "built in" : profile.path; }

}  // namespace clslice::cli
