#pragma once

#include <optional>

#include "core/time.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Decides which launches of one kernel run in its suspending twin.
///
/// A launch whose groups are certainly short is not suspended, and one whose groups have been long is. Any other launch
/// is suspended as a precaution, in case its data makes it long. But the host must see the end of each suspended slice
/// before the queue continues, so the precaution is dropped while launches come so often that this would slow them.
/// It is dropped for good if the twin proves wasteful.
class SuspensionChoice {
 public:
  /// What is known of a launch beforehand.
  struct Launch {
    std::optional<double> item_work;  ///< The most operations of a work-item, if its arguments bound them.
    Duration slowest_operation{};     ///< The worst-case time of one operation, on this device and at this group size.
    bool fills_gpu = false;           ///< It has as many groups as a GPU of its kind can ever hold at once.

    /// Whether its groups should be suspended, if one takes `group_time` on an idle device and slices aim for `target`.
    bool is_long(Duration group_time, Duration target) const;
  };

  bool has_short_groups(const Launch& launch, Duration target) const;

  /// `is_cautious` says that an unsuspended launch has taken far longer than expected.
  bool is_wanted(const Launch& launch, Duration target, bool is_cautious) const;

  /// Once for each launch that is enqueued, however it will run.
  void count_launch(Time now);

  /// A suspended launch has ended. `operation` is the time of one operation, if that has been measured.
  void note_suspended(Count slices, bool had_long_group, std::optional<Duration> operation);

  /// The groups of that launch were short, and the twin spent most of its time on saving and loading them.
  void note_wasteful_twin() { has_wasteful_twin_ = true; }

  /// A launch that was not suspended had groups that took `group_time`, which is over the budget.
  void note_long_groups(const Launch& launch, Duration group_time);

 private:
  std::optional<Duration> operation_time_;
  bool has_had_long_groups_ = false;
  bool has_wasteful_twin_ = false;

  Count slices_ = 1;  // Of the last suspended launch.
  Duration debt_{};   // The total time by which recent launches have come too early for the precaution to be cheap.
  std::optional<Time> last_launch_;
};

}  // namespace clslice
