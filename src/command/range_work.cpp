#include "command/range_work.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace clslice {
namespace {

Signature signature_of(const Arguments& arguments, const Geometry& geometry) {
  Signature signature(geometry);
  arguments.for_each([&](const Arguments::Entry& argument) { add_scalar(signature, argument); });
  return signature;
}

}  // namespace

RangeWork::RangeWork(const Launch& launch, JobState& job, const Constraints& constraints)
    : launch_(launch), job_(job), signature_(signature_of(launch.arguments, job.geometry())) {
  Sampling& sampling = geometry_.sampling;
  if (!sampling.is_on() || kernel_.info.program->has_marked_loops()) return;
  sampling.stripe_bits = trial_.emplace(kernel_.costs.begin_trial(signature_, constraints.limits.target)).stripe_bits();
  job.resample(sampling);
}

SlicePlan RangeWork::size(const Constraints& constraints) const {
  const Count remaining = total_ - submitted_;
  return trial_ ? plan_sampled_slice(model_, remaining, constraints.limits, *trial_, geometry_.sampling)
                : plan_slice(model_, remaining, constraints.limits);
}

PlannedSlice RangeWork::plan(const Constraints& constraints) const {
  using Overlap = PlannedSlice::Overlap;
  const SlicePlan wanted = size(constraints);
  const Geometry range = is_cut() ? slicer_->slice(geometry_, submitted_, wanted.groups) : geometry_;
  PlannedSlice slice{wanted.resized(range.total_groups()), range, submitted_, total_, range.total_groups()};
  slice.is_predictable = model_.is_measured() && slice.size.is_sized();
  if (slice.is_predictable) slice.overlap = kernel_.info.takes_any_order ? Overlap::freely : Overlap::after_head_start;
  slice.is_awaited = submitted_ + slice.new_groups == total_;
  slice.is_whole = slice.new_groups == total_;
  return slice;
}

cl_int RangeWork::enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) {
  cl_kernel original = launch_.original.get();
  cl_kernel code = is_cut() ? slicer_->kernel(kernel_.info.name, original) : original;
  launch_.arguments.set_on(code);
  const cl_int status = enqueue_range(queue.get(), code, slice.range, is_cut() || launch_.has_local_size, event);
  if (status != CL_SUCCESS) return status;

  submitted_ += slice.new_groups;
  if (!is_cut()) {
    job_.record_whole(slicer_ != nullptr ? slicer_->obstacle() : clslice::fits_one_slice);
    if (slicer_ != nullptr) kernel_.warnings.warn_once(Warning::runs_whole, "runs whole: " + slicer_->obstacle());
  }
  // The next launch may start before this one ends, and should not start cold.
  if (slice.is_awaited && slice.is_predictable && !slice.is_whole) kernel_.costs.remember(signature_, model_);
  return CL_SUCCESS;
}

SliceResult RangeWork::collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                               const Constraints& constraints) {
  finished_ += slice.new_groups;
  if (is_timed) model_.observe(slice.size, outcome.time, outcome.timing());
  if (is_timed && trial_ && trial_->observe(slice.size.groups, outcome.time_without_stops))
    kernel_.costs.fail_trial(signature_);

  SliceResult result{finished_, model_.is_measured() ? model_.group_latency() : outcome.time, model_.wave_groups()};
  result.is_indivisible = slicer_ != nullptr && !is_cut();
  // A launch of one wave has no second slice to confirm its time, so it has to be far over.
  const bool is_one_long_wave =
      slice.is_whole && is_timed && total_ <= model_.wave_groups() && outcome.time > 2 * constraints.budget;
  if (!result.is_indivisible && (is_one_long_wave || model_.wave_exceeds(constraints.budget))) {
    result.why_over_budget = fmt::format(
        "one wave of its work-groups takes {}, so others may wait that long. Raise the budget, give each group less "
        "work, or mark its long loop as resumable",
        to_text(model_.group_latency()));
  }
  return result;
}

void RangeWork::remember() {
  if (finished_ != 0 && model_.is_measured()) kernel_.costs.remember(signature_, model_);
  if (trial_ && finished_ == total_) kernel_.costs.end_trial(signature_, *trial_);
}

}  // namespace clslice
