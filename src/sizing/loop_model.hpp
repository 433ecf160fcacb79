#pragma once

#include <array>

#include "sizing/cost_model.hpp"

namespace clslice {

/// Learns what an iteration of a suspended loop costs.
///
/// Work-items may leave the loop at any time, so a short slice proves nothing about the next. The costs are therefore
/// upper bounds for a slice in which every item uses all its iterations. They are lowered only on the evidence of items
/// that are known to have used them all.
class LoopModel {
 public:
  static constexpr Count most_iterations = Count{1} << 30U;

  LoopModel(Count compute_units, Count most_groups_per_unit, Count group_items);

  /// `suspended` of the slice's work-items used all their iterations. It was meant to stay under `target`.
  void observe(const LoopSlice& slice, Count suspended, Duration time, Duration target);

  /// Takes the time of a slice that ran no iteration.
  void observe_empty(Duration time);

  /// Whether enough empty slices have been timed that one outlier among them does not matter.
  bool knows_fixed_cost() const;

  /// Keeps the costs, for a new launch.
  void restart() { is_steady_ = false; }

  /// The likely time, which may be well under the bound.
  Duration predict(const LoopSlice& slice) const;

  /// The most that one iteration of a slice should take.
  Duration iteration_bound(const LoopSlice& slice) const;

  /// The fixed cost of a slice, which the other costs do not include.
  Duration fixed_cost() const { return knows_fixed_cost() ? shortest_times_[1] : Duration{}; }

  /// The spread of the times of one-iteration slices, ignoring one outlier at each end.
  Duration jitter() const { return jitter_; }

  /// Two bounds on an iteration's time: its latency, however few groups there are, and its cost per group on a full
  /// device.
  const Estimator& latency() const { return latency_; }
  const Estimator& group_cost() const { return group_cost_; }

  /// Whether the last slice took as long as predicted, and finished its groups or not as predicted. The next is then
  /// worth queueing before the end of this one is known.
  bool is_steady() const { return is_steady_; }

  /// Whether a single iteration takes longer than `budget`. One slow slice does not decide it.
  bool iteration_exceeds(Duration budget) const { return slow_iteration_ > budget; }
  Duration slow_iteration() const { return slow_iteration_; }

  /// Whether a wider slice has been seen to take longer.
  bool has_filled_device() const { return has_filled_device_; }

  Count units() const { return units_; }

  /// Enough groups in progress to fill the device, with some to spare for those that end early.
  Count full_width() const { return units_ * full_depth_; }

  /// The depth that keeps the device full for a whole slice. It is greater where most groups end early.
  Count useful_depth() const { return full_depth_ * widening_; }

  /// The depth of the largest slice so far.
  Count measured_depth() const { return depth_; }

  /// The iterations of the last slice in which some item used them all.
  Count proven_iterations() const { return proven_iterations_; }

 private:
  void note_time(Duration time);
  void note_single_iteration(Duration time);
  void learn_costs(const LoopSlice& slice, Count suspended, Duration iteration);

  Count units_;
  Count full_depth_;
  Count group_items_;

  std::array<Duration, 2> shortest_times_{Duration::max(), Duration::max()};  // Ascending. The first may be an outlier.
  unsigned empty_slices_ = 0;

  std::array<Duration, 5> single_times_{};  // Of the last slices of one iteration.
  std::size_t single_slices_ = 0;
  Duration jitter_{};

  Estimator latency_;
  Estimator group_cost_;
  Count timed_groups_ = 0;  // The most groups in a slice since the cost last changed.

  Count depth_ = 0;
  Count widening_ = 1;
  Count proven_iterations_ = 0;

  // A slice's time, divided by its time if no item had left the loop.
  double last_use_ = 1;
  double use_to_finish_ = 1;   // Of the last slice that finished its groups.
  double use_to_suspend_ = 1;  // Of the last that did not.

  bool is_steady_ = false;
  bool has_filled_device_ = false;
  Duration last_single_iteration_{};
  Duration slow_iteration_{};
};

}  // namespace clslice
