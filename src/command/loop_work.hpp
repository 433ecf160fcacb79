#pragma once

#include <memory>

#include "command/launch.hpp"
#include "driver/staging.hpp"
#include "sizing/loop_model.hpp"
#include "slicing/loop_window.hpp"

namespace clslice {

/// A launch whose kernel has a marked loop, and so can be cut inside its groups: the host's side of cl/resuming.cl.
/// Each slice is followed by a read of its report, which says what has finished.
class LoopWork final : public Work {
 public:
  /// The most memory that a launch keeps state in, unless one group needs more.
  static constexpr Count most_state_bytes = Count{64} << 20U;

  /// Null if the slicer's form of the kernel has no marks.
  static std::unique_ptr<LoopWork> of(const Launch& launch, Slicer& slicer, const Geometry& geometry,
                                      const Signature& signature);

  LoopWork(const Launch& launch, const Slicer& slicer, cl_kernel code, const Geometry& geometry,
           const Signature& signature);

  bool has_slice(std::size_t uncollected) const override;
  bool try_finish() override { return window_.first() == geometry_.total_groups(); }
  PlannedSlice plan(const Constraints& constraints) const override;
  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override;
  EventHandle read_back(const QueueHandle& queue, const PlannedSlice& slice) override;
  bool is_first_run(const PlannedSlice& slice) override {
    return slice.index == 0 && kernel_.costs.is_first_run(&slicer_, geometry_.local);
  }
  Duration expected_time(const PlannedSlice& slice) const override { return slice.planned_time; }
  double spread() const override;
  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                      const Constraints& constraints) override;

 private:
  void set_arguments(const PlannedSlice& slice) const;
  Count slot_count() const;
  void make_slots(Count bytes_needed);
  std::size_t report_bytes() const;
  std::size_t report_offset(const PlannedSlice& slice) const;

  const Launch& launch_;
  Kernel& kernel_ = *launch_.kernel;
  const Slicer& slicer_;
  cl_kernel code_;
  const Geometry geometry_;
  const Signature signature_;
  const Count group_items_ = geometry_.local[0] * geometry_.local[1] * geometry_.local[2];
  LoopModel model_ = kernel_.costs.recall_loop(signature_, group_items_);
  LoopWindow window_;

  const MemoryHandle report_;
  const std::size_t report_stride_;  // The first size of a report, which is its largest.
  std::optional<Staging> reports_;   // Mapped through the first slice's queue, and so before that slice is read back.
  MemoryHandle slots_;               // Null until a group has said how much it keeps.
  Count slot_bytes_ = 0;

  Count started_ = 0;  // Groups. Unlike the window's end, it never goes back.
  SliceResult result_;
};

}  // namespace clslice
