#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "clslice/options.hpp"
#include "driver/device_info.hpp"

namespace clslice {

/// Where no option and no profile gives one.
inline constexpr Duration default_budget{4};

/// How the engine treats one kind of device and driver. The defaults are the cautious choices.
/// The values come from platforms/*.toml. A new member needs one line in profile_keys(), in profile_file.cpp.
struct Profile {
  enum class Waiting { poll, callback };
  enum class Clock { device, host };

  std::string name = "default";

  /// What the user should be told of its choice, such as that a file of theirs was ignored.
  std::vector<std::string> warnings;

  /// Used where the API, the flags and the variables are all silent.
  Options options;

  /// How long before a slice's predicted end the next is submitted. It covers the launch latency and a late wake-up. It
  /// is the only latency that a profile gives, so the functions at the end derive the others from it.
  Duration lead{0.3};

  /// Whether other programs' work can overtake a queued slice. If not, slices are shortened by the lead.
  bool queued_slices_yield = false;

  /// Whether a slice may start while the last groups of the one before it still run, from a second queue.
  bool overlap = false;

  /// The device time that each launch in a stream takes in addition to its own running time.
  Duration launch_cost{0.02};

  /// The longest batch of short launches, if that is less than the budget.
  std::optional<Duration> longest_batch;

  /// The most closed gates that one queue should have, for a driver that slows down as they accumulate.
  std::optional<Count> most_gates;

  /// The most groups that one compute unit runs at once. It limits the search for the size of a wave.
  Count most_groups_per_unit = 32;

  /// With `callback`, polling is only a safety net and `poll` can be long.
  Waiting waiting = Waiting::poll;
  Duration poll{0.1};

  /// With `device`, the host clock still times each slice whose timestamps are not sane.
  Clock clock = Clock::device;

  /// How long the driver lets one enqueue run, if it has a limit.
  std::optional<Duration> watchdog = Duration(500);

  /// The kernel drivers whose real limit, where sysfs gives it, replaces `watchdog`.
  std::vector<std::string> watchdog_from;

  /// An enqueue that the watchdog kills may report success, so one that ends at the limit is taken to have failed.
  bool watchdog_is_silent = false;

  /// The driver's own controls, for the queue that runs the slices. Each is used only where the device offers it.
  bool low_priority = false;
  bool kernel_batching = true;

  /// clFlush runs the queue on the calling thread. Such a driver is not thread-safe, and gates cannot be used on it.
  bool flush_blocks = false;

  /// clFlush passes over commands that are waiting for an event, and they then need another flush to complete.
  bool flush_skips_waiting = false;

  /// A queued launch reads its arguments only when it starts, so none of the program's launches may wait behind a gate.
  bool reads_arguments_late = false;

  /// CL_KERNEL_WORK_GROUP_SIZE can be lower than what the kernel can really be launched with.
  bool understates_group_size = false;

  /// The driver keeps compiled programs on disk itself, so storing a twin's binary would only cost time.
  bool caches_builds = false;

  /// The driver compiles a kernel once for launches whose global offset is all zero, and again for the others.
  bool specializes_zero_offset = false;

  /// An event becomes CL_RUNNING when its command starts, and not while the driver is still compiling the kernel.
  bool reports_running = false;

  /// From an enqueue to its start on an idle device.
  Duration launch_latency() const { return lead / 4; }

  /// How long a command takes to become ready once nothing is in its way.
  Duration readying_time() const { return 2 * lead; }

  /// How long a slice has the device to itself before one from the other queue may join it.
  Duration head_start() const { return lead; }

  /// Only then is overlap safe for groups that wait for lower-numbered ones.
  bool gives_head_start(Duration slice) const { return slice >= 2 * head_start(); }
};

/// The best match among the user's profiles and the built-in ones, with this system's watchdog limit.
Profile choose_profile(const DeviceInfo& device);

/// What the profile option asks for, with this system's watchdog limit. Throws Error.
Profile named_profile(const std::string& name_or_file);

/// As it was built in, whatever the user's files and the system say: for tests and simulations. Throws Error.
Profile built_in_profile(const std::string& name);

/// Empty if `budget` is safely below the profile's watchdog limit.
std::optional<std::string> watchdog_warning(const Profile& profile, Duration budget);

}  // namespace clslice
