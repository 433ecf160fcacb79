#pragma once

#include <optional>

#include "clslice/duration.hpp"

namespace clslice {

/// What the length of an enqueue says of the driver's watchdog.
enum class WatchdogVerdict {
  under_limit,
  at_limit,    ///< It ended at about the time when the watchdog would have killed it.
  past_limit,  ///< The watchdog spared it, or started late: kbase's runs only while someone else wants the device.
};

/// The range that counts as `at_limit` starts before the limit, because the driver's timer starts before the kernel
/// does. It ends after kbase's last resort, which is a reset at 112% of the limit.
inline WatchdogVerdict watchdog_verdict(Duration time, std::optional<Duration> limit) {
  if (!limit || time < *limit * 0.98) return WatchdogVerdict::under_limit;
  return time <= *limit * 1.15 ? WatchdogVerdict::at_limit : WatchdogVerdict::past_limit;
}

}  // namespace clslice
