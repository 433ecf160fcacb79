#pragma once

#include <algorithm>

#include "slicing/cost_model.hpp"

namespace clslice {

/// One slice of a resumable launch.
struct LoopSlice {
  Count groups = 0;      ///< Those in it that have not finished.
  Count iterations = 1;  ///< The most that each of their work-items may run.
  Count end = 0;         ///< The position after its last group.
};

/// Learns what an iteration of a marked loop costs, and sizes slices in groups and iterations together.
///
/// Work-items may leave the loop at any time, so a short slice proves nothing about the next. Each slice is therefore
/// sized as if every item used all its iterations, and costs are lowered only by the items that are known to have.
class LoopModel {
 public:
  static constexpr Count most_iterations = Count{1} << 30U;

  LoopModel(Count compute_units, Count most_groups_per_unit, Count group_items);

  /// Enough groups in progress to fill the device, with some to spare for those that end early.
  Count full_width() const { return units_ * full_layers_; }

  /// How many unfinished groups the next slice should have.
  Count plan_groups(const Limits& limits) const;

  /// The iterations for a slice whose other members are set.
  Count plan_iterations(const LoopSlice& slice, const Limits& limits) const;

  /// `suspended` of the slice's work-items used all their iterations.
  void observe(const LoopSlice& slice, Count suspended, Duration time, const Limits& limits);

  /// Takes the time of a slice that ran no iteration.
  void observe_empty(Duration time) { fixed_cost_ = layers_ == 0 ? time : std::min(fixed_cost_, time); }

  /// The likely time, which may be well under the one that the slice was sized by.
  Duration predict(const LoopSlice& slice) const;

  /// Whether the last slice took as long as predicted and left work unfinished, so the next is worth
  /// queueing before the end of this one is known.
  bool is_steady() const { return is_steady_; }

  /// Whether a single iteration takes longer than `budget`. One slow slice does not decide it.
  bool iteration_exceeds(Duration budget) const { return slow_iteration_ > budget; }

  /// Keeps the costs, for a new launch.
  void restart();

 private:
  Duration room(const Limits& limits) const;
  Duration bound(const LoopSlice& slice) const;
  Duration iteration_bound(Count groups) const;

  Count units_;
  Count full_layers_;
  Count group_items_;

  Duration fixed_cost_{};  // Of a slice. The costs below leave it out.

  // Upper bounds on an iteration's time: however few the groups, and for each group on a full device.
  Duration latency_{};
  Duration group_cost_{};

  // What the groups that were left by the last slice need for an iteration. Without newcomers it can only fall.
  Duration survivors_cost_{};
  Count survivors_end_ = 0;

  Count layers_ = 0;             // Of the widest slice so far.
  Count widening_ = 1;           // Of the full width, where groups end too soon to fill a slice.
  Count proven_iterations_ = 0;  // The most that an item has been seen to use.
  double use_ = 1;               // The last slice's time, over what it would be if no item left the loop.
  bool is_steady_ = false;
  bool has_filled_device_ = false;  // A wider slice has been seen to take longer.
  Duration last_single_iteration_{};
  Duration slow_iteration_{};
};

}  // namespace clslice
