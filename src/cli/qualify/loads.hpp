// Frames and throughput beside the kinds of work that freeze a desktop.
#pragma once

#include <optional>

#include "cli/output.hpp"
#include "clslice/options.hpp"
#include "driver/device_info.hpp"

namespace clslice::cli {

enum class Load { none, long_launch, long_group, stream };

struct LoadTrial {
  Load load;
  bool is_whole;  ///< The work goes straight to the driver, and so may freeze the desktop.
  Duration length;
  std::optional<Duration> watchdog;
};

// Each of these needs a process of its own, and throws Error.

Json measure_load(const DeviceInfo& device, const Options& options, const LoadTrial& trial);

/// Runs one work-group for longer than `watchdog`, whole, and says how the driver reported it.
Json provoke_watchdog(const DeviceInfo& device, const Options& options, Duration watchdog);

}  // namespace clslice::cli
