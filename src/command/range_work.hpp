#pragma once

#include "command/job_state.hpp"
#include "command/launch.hpp"

namespace clslice {

/// A launch that is cut between its work-groups.
class RangeWork final : public Work {
 public:
  RangeWork(const Launch& launch, JobState& job, const Constraints& constraints);

  const Signature& signature() const { return signature_; }
  bool fits_one_slice(const Constraints& constraints) const { return size(constraints).groups >= total_; }

  /// `slicer` has settled. With none, or one that has an obstacle, the launch runs whole.
  void use(Slicer* slicer) { slicer_ = slicer; }

  /// Keeps what has been learnt for the kernel's next launch.
  void remember();

  bool has_slice(std::size_t /*uncollected*/) const override { return submitted_ < total_; }
  bool is_all_submitted() const override { return submitted_ == total_; }
  bool try_finish() override { return finished_ == total_; }
  PlannedSlice plan(const Constraints& constraints) const override;
  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override;
  bool is_first_run() override { return kernel_.costs.is_first_run(is_cut() ? slicer_ : nullptr, geometry_.local); }
  Duration expected_time(const PlannedSlice& slice) const override { return model_.expected_time(slice.size); }
  double spread() const override { return model_.spread(); }
  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                      const Constraints& constraints) override;

 private:
  bool is_cut() const { return slicer_ != nullptr && slicer_->obstacle().empty(); }
  SlicePlan size(const Constraints& constraints) const;

  const Launch& launch_;
  Kernel& kernel_ = *launch_.kernel;
  JobState& job_;
  Geometry geometry_ = job_.geometry();  // In the order that it runs in.
  const Count total_ = geometry_.total_groups();
  const Signature signature_;
  CostModel model_ = kernel_.costs.recall(signature_);
  std::optional<Thinning::Trial> trial_;  // Set if it may be sampled, and has no marked loop.
  Slicer* slicer_ = nullptr;
  Count submitted_ = 0;
  Count finished_ = 0;
};

}  // namespace clslice
