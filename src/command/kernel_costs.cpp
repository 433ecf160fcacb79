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

LoopModel KernelCosts::recall_loop(const Signature& launch, Count group_items) const {
  const std::lock_guard lock(mutex_);
  const bool is_known = last_loop_ && launch.lies_in(last_loop_->first, last_loop_->first);
  return is_known ? last_loop_->second : LoopModel(compute_units_, most_groups_per_unit_, group_items);
}

void KernelCosts::remember_loop(const Signature& launch, const LoopModel& model) {
  const std::lock_guard lock(mutex_);
  last_loop_.emplace(launch, model);
}

std::optional<Duration> KernelCosts::cost_as_one_slice(const Signature& launch, const Constraints& constraints,
                                                       Time now) {
  const std::lock_guard lock(mutex_);
  const CostModel* known = memory_.recall(launch);
  if (known == nullptr || plan_slice(*known, launch.groups(), constraints.limits).groups < launch.groups())
    return std::nullopt;
  return trust_.holds_at(now) ? std::optional(known->predict(launch.groups())) : std::nullopt;
}

bool KernelCosts::is_first_run(const Slicer* slicer, const Triple& local_size) {
  const std::lock_guard lock(mutex_);
  return forms_run_.emplace(slicer, local_size).second;
}

}  // namespace clslice
