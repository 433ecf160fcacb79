#pragma once

#include <atomic>
#include <string>

#include "scheduler/device_setup.hpp"

namespace clslice {

enum class Warning {
  runs_whole,
  exceeds_budget,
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

  /// `text` goes on from the subject.
  void warn_once(Warning kind, const std::string& text) {
    const unsigned bit = 1U << static_cast<unsigned>(kind);
    if ((given_.fetch_or(bit) & bit) == 0) device_.warn(subject_ + ' ' + text);
  }

 private:
  const DeviceSetup& device_;
  const std::string subject_;
  std::atomic<unsigned> given_{0};
};

}  // namespace clslice
