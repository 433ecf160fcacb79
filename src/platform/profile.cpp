#include "platform/profile.hpp"

#include "core/text.hpp"

namespace clslice {

Profile choose_profile(const DeviceInfo& device) {
  Profile profile;
  if ((device.type & CL_DEVICE_TYPE_CPU) != 0) {
    profile.most_groups_per_unit = 1;
    profile.watchdog.reset();
  }

  if (contains(device.platform_name, "Portable Computing Language")) {
    profile.name = "pocl";
    profile.lead = Duration(1);
    profile.queued_slices_yield = true;
    profile.waiting = Profile::Waiting::callback;  // Polling takes a core from the kernel.
    profile.poll = Duration(2);
    profile.binary_identity_bytes = 77;  // Its header, which ends in a hash of the preprocessed source.
    profile.caches_builds = true;
  } else if (contains(device.platform_name, "NVIDIA")) {
    profile.name = "nvidia";
    profile.queued_slices_yield = true;
    profile.poll = Duration(0.05);
    profile.watchdog = Duration(5000);
    profile.understates_group_size = true;
    profile.caches_builds = true;
  } else if (contains(device.platform_name, "Oclgrind")) {
    profile.name = "oclgrind";
    profile.flush_blocks = true;
  }
  return profile;
}

}  // namespace clslice
