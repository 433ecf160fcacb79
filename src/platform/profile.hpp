#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "clslice/options.hpp"
#include "driver/device_info.hpp"

namespace clslice {

/// How the engine treats one kind of device and driver. The defaults are the cautious choices.
struct Profile {
  enum class Waiting { poll, callback };
  enum class Clock { device, host };

  std::string name = "default";

  /// Used where the API, the flags and the variables are all silent.
  Options options;

  /// How long before a slice's predicted end the next is submitted. It covers the launch latency and a late wake-up.
  Duration lead{0.3};

  /// Whether others' work overtakes a slice that is queued. If not, the lead comes out of the budget.
  bool queued_slices_yield = false;

  /// A bound on the groups that one compute unit runs at once. The wave is sought below it.
  Count most_groups_per_unit = 32;

  /// With `callback`, polling is only a safety net and `poll` can be long.
  Waiting waiting = Waiting::poll;
  Duration poll{0.1};

  /// With `device`, the host clock still times each slice whose timestamps are not sane.
  Clock clock = Clock::device;

  /// How long the driver lets one enqueue run, if it has a limit.
  std::optional<Duration> watchdog = Duration(500);

  /// The driver's own controls, for the queue that runs the slices. Each is used only where the device offers it.
  bool low_priority = false;
  bool kernel_batching = true;

  /// clFlush runs the queue on the calling thread, and so blocks behind a gate.
  bool flush_blocks = false;

  /// CL_KERNEL_WORK_GROUP_SIZE can be lower than what the kernel can really be launched with.
  bool understates_group_size = false;

  /// If set, this many leading bytes of a binary identify its code, and the rest changes as kernels run.
  std::optional<std::size_t> binary_identity_bytes;

  /// The driver keeps compiled programs on disk itself, so storing a twin's binary would only cost time.
  bool caches_builds = false;
};

Profile choose_profile(const DeviceInfo& device);

}  // namespace clslice
