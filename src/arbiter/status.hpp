// What a process tells the user's other processes about its launches: the layout of its status file.
//
// The file is a ProcessStatus, then `kernel_count` KernelTotals. Its owner writes it in place through a mapping, so it
// is current even if the owner is killed. Readers copy it with no lock, and may see a mix of old and new numbers. The
// layout is the same for 32-bit and 64-bit processes. Any change to it needs a new `status_version`.
//
// A new version only adds members at the ends of those two structs, so an older file's structs are prefixes of today's.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/time.hpp"
#include "slicing/route.hpp"

namespace clslice {

inline constexpr std::uint64_t status_version = 3;

/// Stands for the kernels that a status file or a report has no room for.
inline constexpr const char* other_kernels_name = "(other kernels)";

/// Checks times that were read from a file: only plausible ones are sure to add up to a number that a report can hold.
inline bool is_possible_time(Duration time) { return abs(time) < Duration(1e15); }

/// Text of at most `Size` bytes; the rest is cut off.
template <std::size_t Size>
struct FixedText {
  std::array<char, Size> bytes{};

  void assign(std::string_view text) {
    bytes = {};
    text.copy(bytes.data(), Size);
  }

  /// On one line, and safe to show in a terminal.
  std::string text() const {
    std::string line(bytes.begin(), std::find(bytes.begin(), bytes.end(), '\0'));
    const auto is_control = [](unsigned char byte) { return byte < ' '; };
    std::replace_if(line.begin(), line.end(), is_control, ' ');
    return line;
  }
};

/// Slice times, counted in buckets that are each 9% wider than the last, from 1 us to 17 s.
struct SliceTimes {
  static constexpr std::size_t bucket_count = 192;
  static std::size_t bucket_of(Duration time);
  static Duration end_of_bucket(std::size_t bucket);

  std::uint64_t count = 0;
  Duration total{};
  Duration shortest{};
  Duration longest{};
  std::array<std::uint64_t, bucket_count> buckets{};

  void add(Duration time);
  void add(const SliceTimes& others);
  Duration mean() const { return count == 0 ? Duration{} : total / static_cast<double>(count); }

  /// The time that this fraction of the slices did not exceed, rounded up to the end of its bucket.
  Duration quantile(double fraction) const;
};

/// For how long launches have kept the device from its other users. The summary's verdict rests on this.
struct Occupancy {
  Duration budget{};       ///< In force during the longest slice.
  Duration device_time{};  ///< In all. A direct launch counts as one slice of its predicted time.
  Duration longest_launch{};
  Duration longest_slice{};

  // The parts of `device_time` that were spent in such slices or launches.
  Duration slices_over_budget{};
  Duration slices_over_frame{};
  Duration launches_over_frame{};

  // Set if the longest slice broke the budget.
  FixedText<384> cause;
  FixedText<512> remedy;

  /// `launch_time` is what its launch has taken so far, with this slice.
  void add_slice(Duration time, Duration launch_time, Duration budget_in_force);

  void add(const Occupancy& other);
};

/// All launches so far of the kernels of one name on one device.
struct KernelTotals {
  FixedText<256> name;
  std::uint64_t device = 0;  ///< An index into ProcessStatus::devices.

  std::uint64_t sliced_launches = 0;
  std::uint64_t whole_launches = 0;
  std::uint64_t direct_launches = 0;  ///< Known to be short, and so passed on to the driver.
  std::uint64_t failed_slices = 0;
  SliceTimes slices;  ///< A whole launch counts as one.

  // The latest estimates.
  Duration group_latency{};
  std::uint64_t wave_groups = 0;

  FixedText<248> whole_reason;  ///< What kept it from being sliced. Empty if only its small size ever did.

  /// The Route of its last sliced launch. Release 0.1.0 has the end of a longer reason here, which is no route.
  std::uint64_t route_number = 0;

  Occupancy occupancy;  ///< From version 3 on.

  Route route() const { return route_number < route_names.size() ? static_cast<Route>(route_number) : Route::whole; }
  std::uint64_t launches() const { return sliced_launches + whole_launches + direct_launches; }
  void add(const KernelTotals& later);

  bool has_possible_times() const;
};

/// The oldest of the turns that are on a device, which is the one that is running.
struct TurnStatus {
  static constexpr std::uint64_t batch = UINT64_MAX;

  std::uint64_t kernel = batch;  ///< An index among the KernelTotals, or `batch` for several short launches.
  std::uint64_t first_group = 0;
  std::uint64_t groups = 0;
  std::uint64_t total_groups = 0;  ///< Of its launch, which has come as far as `first_group`.
  Time since{};                    ///< When it was submitted, or when the turn before it ended.
  Duration expected{};
};

struct DeviceStatus {
  FixedText<120> name;

  /// For how long the first group of `turn` has run in earlier slices. Release 0.1.0 has the end of the name here.
  Duration earlier_time{};

  // In force at the engine's last step.
  Duration budget{};
  double share = 1;
  std::int64_t priority = 0;

  std::uint64_t turns_begun = 0;
  std::uint64_t turns_ended = 0;
  Duration busy_time{};
  Duration last_turn_time{};
  TurnStatus turn;  ///< While the device is idle, this is its last turn.

  bool is_busy() const { return turns_begun > turns_ended; }
};

/// More about a device, from version 3 on.
struct DeviceDetails {
  Duration own_budget{};          ///< As in Allowance.
  std::uint64_t takes_turns = 0;  ///< The same.
  std::uint64_t may_compile = 0;  ///< Whether the driver may be compiling the kernel of DeviceStatus::turn.
  std::uint64_t is_observed = 0;  ///< The launches are only measured, as by `clslice run --observe`.
  Duration build_time{};          ///< Spent by clslice on reading programs, on self-tests and on building twins.
};

/// The only part that other processes write and the owner reads. Zero means that the program's own option applies.
struct StoredControls {
  static constexpr std::int64_t normal_priority = 2;

  std::uint64_t is_paused = 0;
  Duration budget{};
  double share = 0;
  std::int64_t priority = 0;
};

struct ProcessStatus {
  static constexpr std::size_t most_devices = 16;
  static constexpr std::size_t most_kernels = 1024;  ///< The last one stands for all that come later.

  std::array<char, 8> signature{'c', 'l', 's', 'l', 'i', 'c', 'e', '\n'};
  std::uint64_t version = status_version;
  std::uint64_t pid = 0;
  FixedText<64> program;
  StoredControls controls;
  std::uint64_t device_count = 0;
  std::uint64_t kernel_count = 0;
  std::array<DeviceStatus, most_devices> devices;
  std::array<DeviceDetails, most_devices> details;
};

/// The sizes of the two structs in one version's files.
struct StatusLayout {
  std::uint64_t version;
  std::size_t process_bytes;
  std::size_t kernel_bytes;

  constexpr std::size_t file_bytes(std::size_t kernels) const { return process_bytes + kernels * kernel_bytes; }
};

inline constexpr StatusLayout first_status_layout{2, 3848, 2136};  ///< Release 0.1.0's.
inline constexpr StatusLayout status_layout{status_version, 4488, 3088};

static_assert(sizeof(ProcessStatus) == status_layout.process_bytes &&
                  sizeof(KernelTotals) == status_layout.kernel_bytes,
              "a new layout needs a new version");
static_assert(offsetof(ProcessStatus, details) == first_status_layout.process_bytes &&
              offsetof(KernelTotals, occupancy) == first_status_layout.kernel_bytes);

}  // namespace clslice
