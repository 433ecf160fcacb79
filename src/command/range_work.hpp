#pragma once

#include "command/job_state.hpp"
#include "command/launch.hpp"
#include "command/launch_shape.hpp"

namespace clslice {

/// A launch that is cut between its work-groups.
class RangeWork final : public Work {
 public:
  /// The kernel has its traits.
  RangeWork(const Launch& launch, JobState& job, const Constraints& constraints);

  const Geometry& geometry() const { return shape_.geometry; }
  const LaunchShape& shape() const { return shape_; }
  bool fits_one_slice(const Constraints& constraints) const { return size(constraints).groups >= total_; }

  /// `slicer` has settled. With none, or one that has an obstacle, the launch runs whole.
  void use(Slicer* slicer);

  // These two only before its first slice.
  void stop_sampling();
  void skip_to(Count position) { submitted_ = finished_ = position; }

  /// Keeps what has been learnt for the kernel's next launch.
  void remember();

  bool has_slice(std::size_t /*uncollected*/) const override { return submitted_ < total_; }
  bool is_all_submitted() const override { return submitted_ == total_; }
  bool try_finish() override { return finished_ == total_; }
  PlannedSlice plan(const Constraints& constraints) const override;
  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override;
  bool is_first_run(const PlannedSlice& slice) override;
  Duration expected_time(const PlannedSlice& slice) const override { return model_.expected_time(slice.size); }
  double spread() const override { return model_.spread(); }
  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                      const Constraints& constraints) override;
  Advice advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const override;

 private:
  const Signature& signature() const { return shape_.signature; }
  bool is_cut() const { return slicer_ != nullptr && slicer_->obstacle().empty(); }
  bool is_cut_in_boxes() const { return is_cut() && !slicer_->layout(); }
  SlicePlan size(const Constraints& constraints) const;
  void check_for_jump(const PlannedSlice& slice, const Outcome& outcome);
  void react_to_long_wave();

  const Launch& launch_;
  Kernel& kernel_ = *launch_.kernel;
  JobState& job_;
  const Duration budget_;
  LaunchShape shape_;
  const Count total_ = geometry().total_groups();
  CostModel model_ = kernel_.costs.recall(signature());
  const Duration expected_ = model_.predict(total_);  // Zero if none like it has been timed.
  const bool is_cautious_ = Caution::may_jump(shape_.longest, budget_) && kernel_.costs.is_cautious();
  const bool is_plainly_small_;
  std::optional<Thinning::Trial> trial_;  // Set if it is sampled, and may have fewer stripes.
  Slicer* slicer_ = nullptr;
  Count submitted_ = 0;
  Count finished_ = 0;
  Duration time_{};
};

}  // namespace clslice
