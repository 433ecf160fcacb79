#pragma once

#include <string>

#include "driver/device_info.hpp"
#include "platform/profile.hpp"
#include "scheduler/observer.hpp"

namespace clslice {

/// What stays the same about a device for as long as a runtime uses it. Thread-safe.
struct DeviceSetup {
  DeviceInfo info;
  Profile profile;
  Options options;  ///< As at the start. The budget and share in force are the scheduler's.
  Observers observers;
  bool is_real_time = true;  ///< False in a simulation.

  void warn(const std::string& text) const noexcept {
    try {
      if (options.on_warning) options.on_warning(text);
    } catch (...) {
      // There is no caller to report the failure to.
    }
  }

  /// Calls `member` of each observer, with this device first. An observer's failure costs only its own record.
  template <class Member, class... Values>
  void tell(Member member, const Values&... values) const noexcept {
    for (const auto& observer : observers) {
      try {
        (*observer.*member)(info, values...);
      } catch (...) {
        // As above.
      }
    }
  }
};

}  // namespace clslice
