#include "command/launch_route.hpp"

#include <fmt/core.h>

#include <utility>

#include "driver/query.hpp"

namespace clslice {

Work* LaunchRoute::prepare(JobState& job, const Constraints& constraints, bool is_following) {
  if (loop_) return loop_.get();
  do {
    if (!range_) range_ = std::make_unique<RangeWork>(launch_, job, constraints);
    choose(constraints);
    if (chosen() && !chosen()->is_settled()) return nullptr;
  } while (must_choose_again());

  const bool has_marks = launch_.kernel->traits()->may_resume && slicer_->obstacle().empty() &&
                         range_->geometry().total_groups() != 0 && LoopWork::has_marks(launch_, *slicer_);
  if (!suspender_ && !has_marks) {
    range_->use(slicer_.get());
    return range_.get();
  }
  if (is_following) return nullptr;
  std::function<bool()> ask;
  if (suspender_ && handed_over_at_ == 0) {
    if (!expects_hand_over()) range_->stop_sampling();
    if (may_hand_over()) ask = [this] { return has_route_between_groups(); };
  }
  loop_ = std::make_unique<LoopWork>(launch_, *chosen(), range_->shape(), handed_over_at_, std::move(ask));
  return loop_.get();
}

bool LaunchRoute::may_hand_over() const { return launch_.kernel->info.suspend == Suspend::automatic; }

// Fuel limits a suspended slice whatever the order of its groups. But if the rest of a launch is handed over to slicing
// between groups, it has no fuel, and keeps the order in which the launch began. So a launch whose groups can prove
// short is sampled from the start.
bool LaunchRoute::expects_hand_over() const { return may_hand_over() && range_->shape().groups.item_work; }

std::shared_ptr<Slicer> LaunchRoute::choose_suspender() const {
  Geometry geometry = range_->geometry();
  if (!expects_hand_over()) geometry.sampling = {};
  return launch_.kernel->traits()->suspender_for(geometry);
}

bool LaunchRoute::has_more_work() {
  if (!loop_ || loop_->finished() == range_->geometry().total_groups()) return false;
  loop_->remember();
  handed_over_at_ = loop_->finished();
  range_->skip_to(handed_over_at_);
  loop_ = nullptr;
  suspender_ = nullptr;
  may_suspend_ = false;
  return true;
}

// A twin may need more registers than the original, and so take fewer items in a group.
bool LaunchRoute::fall_back(cl_int refusal) {
  const std::string reason = fmt::format("the driver refuses its slices with {}", status_name(refusal));
  if (suspender_) {
    if (handed_over_at_ != 0) return false;
    loop_ = nullptr;
    give_up_suspending(reason);
    return true;
  }
  // The rest of a launch cannot run whole.
  if (handed_over_at_ != 0) {
    suspender_ = choose_suspender();
    return true;
  }
  if (!slicer_ || !slicer_->obstacle().empty()) return false;
  const bool has_other_route =
      slicer_->route() == Route::prelude && launch_.kernel->traits()->verdict.route != Route::prelude;
  if (has_other_route && !std::exchange(avoids_prelude_, true)) {
    range_->stop_sampling();
    return true;
  }
  loop_ = nullptr;
  is_refused_ = true;
  slicer_ = no_slicer(reason);
  range_->use(slicer_.get());
  return true;
}

void LaunchRoute::end() {
  if (range_) range_->remember();
  if (loop_) loop_->remember();
}

void LaunchRoute::choose(const Constraints& constraints) {
  Kernel& kernel = *launch_.kernel;
  if (suspender_ || handed_over_at_ != 0) return;
  if (may_suspend_ && kernel.wants_suspension(range_->shape(), constraints)) {
    suspender_ = choose_suspender();
  } else if (!is_refused_ && (slicer_ || kernel.traits()->may_resume || !range_->fits_one_slice(constraints))) {
    slicer_ = choose_slicer();
  }
}

std::shared_ptr<Slicer> LaunchRoute::choose_slicer() const {
  return launch_.kernel->traits()->slicer_for(range_->geometry(), range_->shape().loses_by_rows && !avoids_prelude_);
}

// The largest group that the slicer's twin accepts, if the launch's groups are larger.
std::optional<Count> LaunchRoute::lower_item_limit(Slicer& slicer) const {
  if (slicer.twin() == nullptr) return std::nullopt;
  const Kernel& kernel = *launch_.kernel;
  const Count most_items =
      query<std::size_t>(driver().clGetKernelWorkGroupInfo, slicer.kernel(kernel.info.name, launch_.original.get()),
                         kernel.device.info.id, CL_KERNEL_WORK_GROUP_SIZE);
  return most_items != 0 && items_in(range_->geometry().local) > most_items ? std::optional(most_items) : std::nullopt;
}

// A slicer may have been refused since it was picked, and its twin may not take the local size that we chose.
bool LaunchRoute::must_choose_again() {
  if (!chosen() || is_refused_ || handed_over_at_ != 0) return false;
  if (suspender_ && !suspender_->obstacle().empty()) {
    give_up_suspending(suspender_->obstacle());
    return true;
  }
  if (!chosen()->obstacle().empty()) {
    const std::shared_ptr<Slicer> next = choose_slicer();
    return !next->is_settled() || next->obstacle().empty();
  }
  const std::optional<Count> most_items = launch_.has_local_size ? std::nullopt : lower_item_limit(*chosen());
  if (!most_items) return false;
  launch_.kernel->most_chosen_items = *most_items;
  range_ = nullptr;
  suspender_ = nullptr;
  return true;
}

void LaunchRoute::give_up_suspending(const std::string& reason) {
  launch_.kernel->warn_not_suspended(reason);
  may_suspend_ = false;
  suspender_ = nullptr;
}

// Starts to prepare that route, and says whether it is ready. It must take the groups in the same order as the
// suspended slices did, and only the prelude can sample.
bool LaunchRoute::has_route_between_groups() {
  slicer_ = choose_slicer();
  const bool keeps_order = slicer_->layout() || !range_->geometry().sampling.is_on();
  return keeps_order && slicer_->is_settled() && slicer_->obstacle().empty() && !lower_item_limit(*slicer_);
}

}  // namespace clslice
