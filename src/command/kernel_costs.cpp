#include "command/kernel_costs.hpp"

namespace clslice {

CostModel KernelCosts::recall(const Signature& launch) const {
  const std::lock_guard lock(mutex_);
  const CostModel* known = memory_.recall(launch);
  return known != nullptr ? *known : cold_model();
}

void KernelCosts::remember(const Signature& launch, const CostModel& model) {
  const std::lock_guard lock(mutex_);
  memory_.remember(launch, model);
  untimed_ = {};
  // A fall in cost takes a second reading to confirm, and batches would stay too short until then.
  if (model.estimator().lowest_cost() < model.estimator().cost()) trust_.end();
}

Thinning::Trial KernelCosts::begin_trial(const Signature& launch, Duration target) {
  const std::lock_guard lock(mutex_);
  Thinning* known = memory_.thinning_for(launch);
  return known != nullptr ? known->begin(launch.groups(), target) : Thinning{}.begin(launch.groups(), target);
}

void KernelCosts::fail_trial(const Signature& launch) {
  const std::lock_guard lock(mutex_);
  if (Thinning* known = memory_.thinning_for(launch)) known->fail();
}

void KernelCosts::end_trial(const Signature& launch, const Thinning::Trial& trial) {
  const std::lock_guard lock(mutex_);
  if (Thinning* known = memory_.thinning_for(launch)) known->end(trial);
}

std::optional<LoopCosts> KernelCosts::last_loop() const {
  const std::lock_guard lock(mutex_);
  return last_loop_;
}

void KernelCosts::remember_loop(LoopCosts costs) {
  const std::lock_guard lock(mutex_);
  last_loop_ = std::move(costs);
}

bool KernelCosts::wants_suspension(const SuspensionChoice::Launch& launch, std::optional<Duration> longest,
                                   const Constraints& constraints) const {
  const std::lock_guard lock(mutex_);
  return suspension_.is_wanted(launch, constraints.limits.target,
                               Caution::may_jump(longest, constraints.budget) && caution_.is_on());
}

void KernelCosts::count_launch(Time now) {
  const std::lock_guard lock(mutex_);
  suspension_.count_launch(now);
}

void KernelCosts::note_suspended(Count slices, bool had_long_group, std::optional<Duration> operation) {
  const std::lock_guard lock(mutex_);
  suspension_.note_suspended(slices, had_long_group, operation);
}

void KernelCosts::note_wasteful_twin() {
  const std::lock_guard lock(mutex_);
  suspension_.note_wasteful_twin();
}

void KernelCosts::note_long_groups(const SuspensionChoice::Launch& launch, Duration group_time) {
  const std::lock_guard lock(mutex_);
  suspension_.note_long_groups(launch, group_time);
}

bool KernelCosts::is_plainly_small(const Signature& launch, std::optional<Duration> longest,
                                   const Limits& limits) const {
  return longest && *longest <= limits.target && launch.groups() <= limits.max_groups && has_sound_bounds_;
}

std::optional<Duration> KernelCosts::cost_as_one_slice(const Signature& launch, std::optional<Duration> longest,
                                                       const Constraints& constraints, Time now) {
  const std::lock_guard lock(mutex_);
  if (Caution::may_jump(longest, constraints.budget) && caution_.is_on()) return std::nullopt;
  const CostModel* known = memory_.recall(launch);
  if (known == nullptr) {
    // A stream that was paced by its worst-case bounds would be very slow, so one of its launches is soon timed.
    if (!is_plainly_small(launch, longest, constraints.limits) || untimed_ > constraints.limits.target / 4)
      return std::nullopt;
    untimed_ += *longest;
    return trust_.holds_at(now) ? longest : std::nullopt;
  }
  if (plan_slice(*known, launch.groups(), constraints.limits).groups < launch.groups()) return std::nullopt;
  return trust_.holds_at(now) ? std::optional(known->predict(launch.groups())) : std::nullopt;
}

bool KernelCosts::is_cautious() const {
  const std::lock_guard lock(mutex_);
  return caution_.is_on();
}

bool KernelCosts::is_cautious_for_good() const {
  const std::lock_guard lock(mutex_);
  return caution_.is_permanent();
}

void KernelCosts::note_jump(Duration time, bool is_certain) {
  const std::lock_guard lock(mutex_);
  caution_.note_jump(time, is_certain);
}

void KernelCosts::note_cautious_launch(Duration time, Duration expected, Duration budget) {
  const std::lock_guard lock(mutex_);
  caution_.note_launch(time, expected, budget);
}

bool KernelCosts::is_first_run(const Slicer* slicer, const Triple& local_size, bool has_offset) {
  const std::lock_guard lock(mutex_);
  return forms_run_.emplace(slicer, local_size, has_offset).second;
}

}  // namespace clslice
