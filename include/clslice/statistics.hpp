#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clslice/duration.hpp"

namespace clslice {

/// A slice, or a batch of short launches, that the device has finished.
struct Slice {
  std::string_view kernel;  ///< Valid during the callback. Empty for a batch of short launches, under intercept().
  std::uint64_t groups = 0;
  std::chrono::steady_clock::time_point end;
  Duration time{};
};

/// How a job has run so far. Times are from the device's profiling clock if that is reliable, and otherwise from the
/// host's.
struct Statistics {
  std::uint64_t slices = 0;
  Duration device_time{};  ///< The sum of the slices' times.
  Duration shortest_slice{};
  Duration longest_slice{};

  Duration group_latency{};       ///< From a work-group's start to its end. No slice can be shorter.
  std::uint64_t wave_groups = 0;  ///< How many work-groups the device was found to run at once.
  bool wave_exceeds_budget = false;

  /// The most iterations of a loop in one slice, or zero if the launch was not suspended. If it was, `group_latency` is
  /// the time of one iteration, and `wave_groups` is the most work-groups in one slice.
  std::uint64_t slice_iterations = 0;

  /// Why the launch ran as a single enqueue. Empty if it was sliced.
  std::string whole_reason;

  Duration mean_slice() const { return slices == 0 ? Duration{} : device_time / static_cast<double>(slices); }
};

}  // namespace clslice
