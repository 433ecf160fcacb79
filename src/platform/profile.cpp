#include "platform/profile.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "platform/profile_catalog.hpp"
#include "platform/system_limits.hpp"

namespace clslice {

Profile choose_profile(const DeviceInfo& device) {
  const ProfileCatalog catalog(user_profile_folder());
  Profile profile = with_system_watchdog(catalog.choose(device, read_device_tree("/")).profile, "/");
  profile.warnings = catalog.problems;
  return profile;
}

Profile named_profile(const std::string& name_or_file) {
  return with_system_watchdog(find_profile(name_or_file, user_profile_folder()), "/");
}

std::optional<std::string> watchdog_warning(const Profile& profile, Duration budget) {
  // A GPU's clock can drop to a quarter between one slice and the next.
  constexpr double headroom = 4;
  if (!profile.watchdog || budget * headroom <= *profile.watchdog) return std::nullopt;
  return fmt::format(
      "a budget of {} is {} the driver's watchdog limit of {}, so a slow slice may be killed; keep it to {} or less",
      to_text(budget), budget < *profile.watchdog ? "near" : "not below", to_text(*profile.watchdog),
      to_text(*profile.watchdog / headroom));
}

}  // namespace clslice
