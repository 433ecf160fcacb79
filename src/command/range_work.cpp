#include "command/range_work.hpp"

#include "command/long_slices.hpp"
#include "core/errors.hpp"
#include "facts/twin_argument.hpp"

namespace clslice {

RangeWork::RangeWork(const Launch& launch, JobState& job, const Constraints& constraints)
    : launch_(launch),
      job_(job),
      budget_(constraints.budget),
      shape_(shape_of(launch, job.geometry(), constraints.budget)),
      is_plainly_small_(!model_.is_measured() && total_ <= kernel_.info.max_groups &&
                        kernel_.costs.is_plainly_small(signature(), shape_.longest, constraints.limits)) {
  if (is_cautious_) model_ = kernel_.costs.cold_model();
  Sampling& sampling = shape_.geometry.sampling;
  if (sampling.is_on() && !is_cautious_ && !kernel_.traits()->may_resume) {
    const Thinning::Trial& trial = trial_.emplace(kernel_.costs.begin_trial(signature(), constraints.limits.target));
    sampling.stripe_bits = trial.stripe_bits();
  }
  job.reshape(geometry());
}

void RangeWork::use(Slicer* slicer) {
  slicer_ = slicer;
  if (is_cut_in_boxes() && geometry().sampling.is_on()) stop_sampling();
}

void RangeWork::stop_sampling() {
  if (submitted_ != 0)
    throw failure(CL_INVALID_OPERATION, "the order of its work-groups cannot change once some have run");
  shape_.geometry.sampling = {};
  trial_.reset();
  job_.reshape(geometry());
}

SlicePlan RangeWork::size(const Constraints& constraints) const {
  if (is_plainly_small_ && !is_cut()) return {total_, SlicePlan::Purpose::leftover};
  Limits limits = constraints.limits;
  limits.max_groups = std::min(limits.max_groups, kernel_.info.max_groups);
  if (is_cut_in_boxes()) {
    limits.row_groups = std::max<Count>(geometry().full_groups(0), 1);
    limits.plane_groups = limits.row_groups * std::max<Count>(geometry().full_groups(1), 1);
  }
  const Count remaining = total_ - submitted_;
  return trial_ ? plan_sampled_slice(model_, remaining, limits, *trial_, geometry().sampling)
                : plan_slice(model_, remaining, limits);
}

PlannedSlice RangeWork::plan(const Constraints& constraints) const {
  using Overlap = PlannedSlice::Overlap;
  const SlicePlan wanted = size(constraints);
  const Geometry range = is_cut() ? slicer_->slice(geometry(), submitted_, wanted.groups) : geometry();
  PlannedSlice slice{wanted.resized(range.total_groups(), model_.units()), range, submitted_, total_,
                     range.total_groups()};
  // If clslice chose the local size, the short groups at the edges are enqueued as full groups of a smaller size, which
  // any driver accepts.
  for (unsigned d = 0; d < 3 && !launch_.has_local_size; ++d)
    slice.range.local[d] = std::min(range.local[d], range.global[d]);
  slice.planned_time = model_.predict(slice.new_groups);
  slice.is_predictable = model_.is_measured() && slice.size.is_sized();
  if (slice.is_predictable)
    slice.overlap = kernel_.traits()->takes_any_order ? Overlap::freely : Overlap::after_head_start;
  slice.is_awaited = submitted_ + slice.new_groups == total_;
  slice.is_whole = slice.new_groups == total_;
  if (is_cut()) slice.route = slicer_->route();
  return slice;
}

cl_int RangeWork::enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) {
  cl_kernel original = launch_.original.get();
  cl_kernel code = is_cut() ? slicer_->kernel(kernel_.info.name, original) : original;
  launch_.arguments.set_on(code);
  cl_int status = CL_SUCCESS;
  if (slice.route == Route::rewritten) {
    const TwinArgument argument = twin_argument(geometry(), slice.range);
    status = driver().clSetKernelArg(code, kernel_.info.argument_count, sizeof argument, &argument);
  }
  const Geometry range = is_cut() ? slicer_->enqueued_range(slice.range) : slice.range;
  if (status == CL_SUCCESS) status = enqueue_range(queue.get(), code, range, is_cut() || launch_.has_local_size, event);
  if (status != CL_SUCCESS) return status;

  submitted_ += slice.new_groups;
  if (!is_cut()) {
    job_.record_whole(slicer_ != nullptr ? slicer_->obstacle() : clslice::fits_one_slice);
    if (slicer_ != nullptr) kernel_.warnings.warn_once(Warning::runs_whole, "runs whole: " + slicer_->obstacle());
  }
  // The next launch may start before this one ends, and should not start without a cost model.
  if (slice.is_awaited && slice.is_predictable && !slice.is_whole) kernel_.costs.remember(signature(), model_);
  return CL_SUCCESS;
}

bool RangeWork::is_first_run(const PlannedSlice& slice) {
  if (slice.index != 0 && !is_cut_in_boxes()) return false;
  const bool has_offset = is_cut_in_boxes() && slicer_->enqueued_range(slice.range).offset != Triple{};
  return kernel_.costs.is_first_run(is_cut() ? slicer_ : nullptr, slice.range.local, has_offset);
}

// Only the first slice rests wholly on what was known beforehand.
void RangeWork::check_for_jump(const PlannedSlice& slice, const Outcome& outcome) {
  if (slice.index != 0 || !Caution::is_jump(outcome.time_without_stops, slice.planned_time, budget_)) return;
  if (is_plainly_small_) kernel_.costs.distrust_bounds();
  if (!Caution::may_jump(shape_.longest, budget_) || slice.planned_time == Duration{}) return;
  kernel_.costs.note_jump(outcome.time_without_stops, outcome.stamps.has_value());
  kernel_.warn_of_jump(outcome.time, slice.planned_time);
}

// Makes the next launch suspended. If clslice is free to choose the local size, that launch also uses a smaller one.
void RangeWork::react_to_long_wave() {
  const Count items = items_in(geometry().local);
  const Count least_items = kernel_.info.least_group_items();
  if (!launch_.has_local_size && kernel_.traits()->ignores_groups && items > least_items) {
    Count fewer = items;
    for (Duration time = model_.group_latency(); fewer > 1 && time > budget_ / 2; time /= 2) fewer /= 2;
    kernel_.most_chosen_items = std::max(fewer, least_items);
  }
  kernel_.costs.note_long_groups(shape_.groups, model_.group_latency());
}

SliceResult RangeWork::collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                               const Constraints& constraints) {
  finished_ += slice.new_groups;
  if (is_timed) {
    time_ += outcome.time_without_stops;
    model_.observe(slice.size, outcome.time, outcome.timing());
    check_for_jump(slice, outcome);
    if (trial_ && trial_->observe(slice.size.groups, outcome.time_without_stops)) kernel_.costs.fail_trial(signature());
  }

  SliceResult result{finished_, model_.is_measured() ? model_.group_latency() : outcome.time, model_.wave_groups()};
  result.is_indivisible = slicer_ != nullptr && !is_cut();
  // A launch of one wave has no second slice to confirm its time, so it must be far over the budget to count.
  const bool is_one_long_wave =
      slice.is_whole && is_timed && total_ <= model_.wave_groups() && outcome.time > 2 * constraints.budget;
  if (!result.is_indivisible && (is_one_long_wave || model_.wave_exceeds(constraints.budget))) {
    react_to_long_wave();
    result.least_time = is_one_long_wave ? outcome.time : model_.group_latency();
  }
  return result;
}

Advice RangeWork::advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const {
  if (slicer_ != nullptr && !is_cut()) return advice_on_whole(kernel_, slicer_->obstacle());
  return advice_on_groups(kernel_, slice.new_groups, model_.wave_groups(), time / budget, is_least);
}

void RangeWork::remember() {
  if (finished_ != 0 && model_.is_measured()) kernel_.costs.remember(signature(), model_);
  if (finished_ != total_) return;
  if (trial_) kernel_.costs.end_trial(signature(), *trial_);
  if (!is_cautious_ || expected_ == Duration{}) return;
  kernel_.costs.note_cautious_launch(time_, expected_, budget_);
  if (Caution::is_jump(time_, expected_, budget_)) kernel_.warn_of_jump(time_, expected_);
}

}  // namespace clslice
