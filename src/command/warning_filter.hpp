#pragma once

#include <atomic>
#include <string>

#include "policy/overrun.hpp"
#include "scheduler/device_setup.hpp"

namespace clslice {

enum class Warning {
  runs_whole,
  waits_for_build,
  outlasts_watchdog,
  jumps,
  not_suspended,
  verified,
  not_verified,
  differs
};

/// Lets through one warning of each kind about a kernel, or about a kind of transfer. Thread-safe.
class WarningFilter {
 public:
  WarningFilter(const DeviceSetup& device, std::string subject) : device_(device), subject_(std::move(subject)) {}

  /// `text` goes on from the subject. Returns whether it was let through.
  bool warn_once(Warning kind, const std::string& text) {
    const unsigned bit = 1U << static_cast<unsigned>(kind);
    if ((given_.fetch_or(bit) & bit) != 0) return false;
    device_.warn(subject_ + ' ' + text);
    return true;
  }

  /// The same for a warning that quotes the `time` of a slice. It is given again for a slice that takes over a frame
  /// and twice as long as the last one quoted, so that the user is never left with a figure far below the truth.
  void warn_of_time(Duration time, const std::string& text) {
    if (note_quoted(time)) device_.warn(subject_ + ' ' + text);
  }

  /// Returns whether `time` is long enough to warn of again.
  bool note_quoted(Duration time) {
    for (double quoted = quoted_ms_; quoted == 0 || (time.count() >= 2 * quoted && time > display_frame);) {
      if (quoted_ms_.compare_exchange_weak(quoted, time.count())) return true;
    }
    return false;
  }

 private:
  const DeviceSetup& device_;
  const std::string subject_;
  std::atomic<unsigned> given_{0};
  std::atomic<double> quoted_ms_{0};
};

}  // namespace clslice
