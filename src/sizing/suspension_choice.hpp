#pragma once

#include <optional>

#include "core/time.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Decides which launches of one kernel run in its suspending twin.
///
/// A launch whose groups are surely short does not, and one whose groups have been long does. Any other launch is
/// suspended as a precaution, in case its data makes it long. But the host must see the end of each such slice before
/// the queue goes on, so the precaution is dropped for as long as launches come so densely that this would slow them.
class SuspensionChoice {
 public:
  /// What is known of a launch beforehand.
  struct Launch {
    std::optional<double> item_work;  ///< The most operations of a work-item, if its arguments bound them.
    Duration slowest_operation{};     ///< What one takes on this device in a group of this size, at worst.
  };

  /// Whether a group that takes so long should be cut, for slices of this `target`.
  static bool is_long(Duration group_time, Duration target) { return 2 * group_time > target; }

  bool has_short_groups(const Launch& launch, Duration target) const;

  /// With `is_cautious`, an unsuspended launch has taken far longer than expected.
  bool is_wanted(const Launch& launch, Duration target, bool is_cautious) const;

  /// Once for each launch that is enqueued, however it will run.
  void count_launch(Time now);

  /// A suspended launch has ended. `operation` is the time of one, if that has been measured.
  void note_suspended(Count slices, Duration longest_group, std::optional<Duration> operation, Duration target);

  /// A launch that was not suspended had groups that took `group_time`, which is over the budget.
  void note_long_groups(const Launch& launch, Duration group_time);

 private:
  std::optional<Duration> operation_time_;
  bool has_had_long_groups_ = false;

  Count slices_ = 1;  // Of the last suspended launch.
  Duration debt_{};   // The time by which recent launches have come too soon for the precaution.
  std::optional<Time> last_launch_;
};

}  // namespace clslice
