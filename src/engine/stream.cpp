#include "engine/stream.hpp"

#include <algorithm>

#include "driver/commands.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

// Fractions of a slice's target. A longer launch gains little from a batch, and as a job it is timed every time.
constexpr double longest_short_launch = 0.5;
constexpr double batch_aim = 0.9;

constexpr double tiny_in_launch_costs = 10;

}  // namespace

std::optional<Duration> Stream::short_cost(Kernel& kernel, const Signature& launch, Time now) {
  // A gate in an out-of-order queue would order commands that the program left free.
  if (queue.is_out_of_order || device.profile.reads_arguments_late) return std::nullopt;
  const Terms terms = device.engine.terms();
  const Duration longest = terms.limits.target * longest_short_launch;
  const std::optional<Duration> cost = kernel.cost_as_one_slice(launch, terms, now);
  if (!cost || *cost > longest) return std::nullopt;
  if (*cost * pace_->ratio.load() <= longest) return cost;
  pace_->ratio = 1;  // The launch is about to be timed, which puts the rise into its own cost.
  return std::nullopt;
}

bool Stream::must_wait_for(EventList wait_list) const {
  return std::any_of(wait_list.events, wait_list.events + wait_list.size, [&](cl_event event) {
    const cl_int status = event != nullptr ? execution_status(event) : CL_INVALID_EVENT;
    if (status == CL_COMPLETE) return false;
    return status < CL_COMPLETE || queue.is_out_of_order ||
           try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE) != queue.id;
  });
}

void Stream::make_room(Duration cost, EventList wait_list, Time now) {
  if (must_wait_for(wait_list)) return start_batch(cost, wait_list);

  const double pace = pace_->ratio;
  const std::shared_ptr<Batch> batch = batch_.lock();
  // A pace below 1 may come from other kernels than these, so it never stretches the budget.
  const Duration room = device.engine.terms().limits.target * batch_aim / std::max(pace, 1.0);
  // Short batches are not worth a first gate, nor more gates among tiny launches, where the host sets the pace.
  const Profile& profile = device.profile;
  const bool is_long_enough = batch && profile.longest_batch && (since_gate_ + cost) * pace > *profile.longest_batch &&
                              cost * pace > tiny_in_launch_costs * profile.launch_cost;
  if (since_gate_ + cost > room || is_long_enough || !held_.expired()) return start_batch(cost, {});

  if (!batch || !batch->try_join(cost)) {
    if (!device.engine.bypass.try_take(now, cost * pace)) return start_batch(cost, {});
    bypassed_ += cost * pace;
  }
  since_gate_ += cost;
}

void Stream::start_batch(Duration cost, EventList wait_list) {
  const unsigned others = others_enqueued_;
  QueueHold hold(queue, wait_list, hold_method());

  Batch::Before before{{}, false, std::exchange(bypassed_, {})};
  if (const std::shared_ptr<Batch> previous = batch_.lock(); previous && wait_list.size == 0) {
    before.marker = EventHandle::retain(previous->awaited_event());
    before.has_only_launches = is_undisturbed() && hold_method().flushes;
    if (before.has_only_launches) previous->close(hold.marker());
  }
  const auto batch = std::make_shared<Batch>(std::move(hold), std::move(before), device.engine.bypass, pace_, cost);
  device.engine.submit(queue.id, batch, claim_);
  others_before_gate_ = others;
  held_ = {};
  batch_ = batch;
  since_gate_ = cost;
}

std::shared_ptr<JobState> Stream::hold(Launch launch, const Geometry& geometry, EventList wait_list,
                                       EventHandle* after) {
  const std::lock_guard lock(mutex_);
  const unsigned others = others_enqueued_;
  if (!must_wait_for(wait_list)) wait_list = {};
  QueueHold::Method method = hold_method();
  // A driver that runs its queue inside a flush has no locks. A marker keeps us out until the program waits.
  const bool may_follow = wait_list.size == 0 && is_undisturbed() && method.flushes;
  std::shared_ptr<SlicedLaunch> before = may_follow ? held_.lock() : nullptr;
  method.marks = !before;
  QueueHold place(queue, wait_list, method);
  if (before && !is_undisturbed()) {
    // Another thread's command may have come first after all. This place falls through, and a marked one follows.
    place.open();
    return hold(std::move(launch), geometry, {}, after);
  }
  if (after != nullptr) *after = place.barrier();

  const auto work = std::make_shared<SlicedLaunch>(std::move(launch), geometry, std::move(place), std::move(before));
  device.engine.submit(queue.is_out_of_order ? nullptr : queue.id, work, claim_);
  others_before_gate_ = others;
  if (!queue.is_out_of_order) held_ = work;
  batch_ = {};
  since_gate_ = {};
  device.engine.bypass.give_back(std::exchange(bypassed_, {}));
  return work->job();
}

void Stream::drained() {
  const std::lock_guard lock(mutex_);
  since_gate_ = {};
  device.engine.bypass.give_back(std::exchange(bypassed_, {}));
}

}  // namespace clslice
