#pragma once

#include <functional>
#include <memory>

#include "command/launch_shape.hpp"
#include "command/loop_memory.hpp"
#include "sizing/loop_model.hpp"
#include "slicing/loop_window.hpp"

namespace clslice {

/// A launch that can be cut inside its groups, because its kernel has a marked loop or has been rewritten to suspend:
/// the host's side of cl/resuming.cl. Each slice is followed by a read of its report, which says what has finished.
class LoopWork final : public Work {
 public:
  /// The most memory that a launch keeps state in, unless one group needs more.
  static constexpr Count most_state_bytes = Count{64} << 20U;

  /// Whether the slicer's form of the kernel has marks.
  static bool has_marks(const Launch& launch, Slicer& slicer);

  /// Runs the groups from position `first` on. Once they prove short, or the twin proves wasteful, it calls
  /// `may_hand_over`, if that is set, and starts no more groups if it returns true.
  LoopWork(const Launch& launch, Slicer& slicer, const LaunchShape& shape, Count first = 0,
           std::function<bool()> may_hand_over = {});

  /// The position below which all groups have finished.
  Count finished() const { return window_.first(); }

  /// Keeps what has been learnt of its groups, however it has ended.
  void remember();

  bool has_slice(std::size_t uncollected) const override;
  bool try_finish() override;
  PlannedSlice plan(const Constraints& constraints) const override;
  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override;
  bool has_done_nothing() const override { return is_rewritten() && started_ == first_; }
  EventHandle read_back(const QueueHandle& queue, const PlannedSlice& slice) override;
  bool is_first_run(const PlannedSlice& slice) override {
    return slice.index == 0 && kernel_.costs.is_first_run(&slicer_, geometry().local);
  }
  Duration expected_time(const PlannedSlice& slice) const override { return slice.planned_time; }
  double spread() const override;
  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                      const Constraints& constraints) override;
  Advice advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const override;

 private:
  const Geometry& geometry() const { return shape_.geometry; }
  bool is_rewritten() const { return slicer_.route() == Route::suspended; }
  std::optional<LoopCosts> recall() const;
  LoopSlice loop_slice(Count first, Count end, Count iterations) const;
  void set_arguments(const PlannedSlice& slice) const;
  void size_slots(Count bytes_needed);
  Count slot_count() const;
  void note_passes(const PlannedSlice& slice, const LoopSlice& ran, Duration looping_time);
  void note_operation_time(const LoopSlice& ran, Count most_suspended_in_a_group, Duration time);
  bool is_long(Duration group_time) const { return shape_.groups.is_long(group_time, target_); }
  bool has_proved_short() const;
  bool is_twin_wasteful() const;
  bool is_timing_groups() const;
  void consider_handing_over();
  SliceResult result_after(const PlannedSlice& slice, const Outcome& outcome, Duration budget);

  const Launch& launch_;
  Kernel& kernel_ = *launch_.kernel;
  Slicer& slicer_;
  cl_kernel code_ = slicer_.kernel(kernel_.info.name, launch_.original.get());
  const LaunchShape shape_;
  const Count group_items_ = items_in(geometry().local);
  const std::vector<Count> local_bytes_;  // Of the arguments, if the twin takes them.
  const LoopCosts::Form form_{&slicer_, group_items_, local_bytes_};
  std::function<bool()> may_hand_over_;
  const std::optional<LoopCosts> known_ = recall();
  LoopModel model_ = known_ ? known_->model : kernel_.costs.cold_loop_model(group_items_);
  LoopWindow window_;

  std::unique_ptr<LoopMemory> memory_;
  Count slot_bytes_ = 0;  // Zero until a group has said how much it keeps.

  const Count first_ = window_.first();
  Count started_ = first_;   // A count of groups. Unlike the window's end, it never decreases.
  Count slices_ = 0;         // Those that have been collected.
  Duration looping_time_{};  // Of them all, less their fixed costs.
  Duration target_{};        // Of the last one.

  // A pass is one group's part of a slice.
  Count resumed_passes_ = 0;
  std::optional<Duration> shortest_pass_;

  // The time of one operation within a group, including all of a slice's other costs.
  std::optional<Duration> operation_time_;

  SliceResult result_;
};

}  // namespace clslice
