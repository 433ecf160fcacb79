#include "intake/program_queue.hpp"

#include <algorithm>

#include "driver/commands.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

// Fractions of a slice's target. A longer command gains little from a batch, and when held it is timed every time.
constexpr double longest_short_command = 0.5;
constexpr double batch_aim = 0.9;

constexpr double tiny_in_launch_costs = 10;

// Behind a command with no gate, up to this many short ones are held too, to avoid a gate. A longer run is faster in
// batches.
constexpr unsigned most_short_commands_held = 32;

// The gates may be waiting for something that the enqueuing thread will only do later, such as resuming a job or
// signalling a semaphore. Those cases cannot all be detected, so the wait at the gate limit ends by itself.
constexpr std::chrono::seconds longest_wait_for_gate{2};

void reserve_one_more(QueueHolds& holds) {
  if (holds.size() == holds.capacity()) holds.reserve(2 * holds.size() + 1);
}

void drop_released(QueueHolds& holds) {
  holds.erase(std::remove_if(holds.begin(), holds.end(), [](const auto& hold) { return hold->is_released(); }),
              holds.end());
}

}  // namespace

// Unseen commands are represented by an enqueue that never ends, which makes each held command take a marker and a
// gate.
void ProgramQueue::expect_unseen_commands() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(has_unseen_commands_, true)) return;
  ++others_in_progress_;
  note_entry();
  is_batch_undisturbed_ = false;
}

void ProgramQueue::note_entry() {
  ++entries_;
  needs_marker_ = true;
}

bool ProgramQueue::must_wait_for(EventList wait_list) const {
  return std::any_of(wait_list.begin(), wait_list.end(), [&](cl_event event) {
    const cl_int status = event != nullptr ? execution_status(event) : CL_INVALID_EVENT;
    if (status == CL_COMPLETE) return false;
    return status < CL_COMPLETE || info.is_out_of_order ||
           try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE) != info.id;
  });
}

void ProgramQueue::count_towards_gate_limit(const std::shared_ptr<QueueHold>& hold) {
  const std::optional<Count>& limit = device.setup.profile.most_gates;
  if (!limit) return;
  // In an in-order queue, a hold never gets a gate once another has followed it.
  const bool follows_ungated = !info.is_out_of_order && !ungated_.empty();
  if (follows_ungated && !newest_gated_.empty() && newest_gated_.back() == ungated_.back()) newest_gated_.pop_back();
  if (newest_gated_.size() == *limit) newest_gated_.erase(newest_gated_.begin());
  newest_gated_.push_back(hold);
}

bool ProgramQueue::is_at_gate_limit() {
  const std::optional<Count>& limit = device.setup.profile.most_gates;
  if (!limit) return false;
  const std::lock_guard lock(mutex_);
  if (newest_gated_.size() == *limit) drop_released(newest_gated_);
  return newest_gated_.size() == *limit;
}

void ProgramQueue::wait_for_a_gate() {
  std::unique_lock lock(mutex_);
  const QueueHolds holds = newest_gated_;
  lock.unlock();
  if (holds.empty() || QueueHold::wait_for_any(holds, longest_wait_for_gate)) return;
  lock.lock();
  newest_gated_.clear();
}

void ProgramQueue::add_hold(const std::shared_ptr<QueueHold>& hold, bool is_gated) {
  count_towards_gate_limit(hold);
  // Holds of an in-order queue are released in order, so the last stands for all.
  if (!info.is_out_of_order) {
    holds_.clear();
    ungated_.clear();
  } else if (holds_.size() > 2 * pruned_size_) {
    drop_released(holds_);
    drop_released(ungated_);
    pruned_size_ = holds_.size();
  }
  holds_.push_back(hold);
  if (!is_gated) ungated_.push_back(hold);
}

ProgramQueue::Held ProgramQueue::hold(std::unique_ptr<Request> request, const Geometry& geometry, Holding holding) {
  const std::lock_guard lock(mutex_);
  // Another thread's command may enter the queue at any moment now. A driver that is not thread-safe must not be called
  // at all.
  const bool is_contended = others_in_progress_ != 0;
  const bool needs_gate = holding.event != Holding::Event::none || is_contended || device.setup.profile.flush_blocks;
  const bool is_gated = needs_gate && (device.has_gates(info) || !holding.may_wait);
  const bool needs_user_event = holding.event == Holding::Event::user;
  Gate gate = is_gated || needs_user_event ? Gate(info.context) : Gate();

  Place place{std::make_shared<QueueHold>(hold_group, std::move(holding.causes)), {}, {}};
  const bool has_waits = must_wait_for(holding.wait_list);
  if (needs_marker_ || has_waits) place.marker = enqueue_marker(info, has_waits ? holding.wait_list : EventList{});
  // A marker stands behind the gate of the command in front, if that has one.
  if (!place.marker || !ungated_.empty()) place.before = last_held_.lock();
  if (is_gated) gate.close(info);

  Held held{
      std::make_shared<JobState>(geometry, needs_user_event ? gate.event() : EventHandle(), device.scheduler.link()),
      place.hold, gate.barrier(), needs_gate && !is_gated};
  held.hold->attach(std::move(gate));
  for (const auto& job : holding.awaited) job->add_dependant(held.job, JobState::Dependency::event);
  if (holding.jobs != nullptr) holding.jobs->add(held.job, holding.cascades && !info.is_out_of_order);
  const auto command = std::make_shared<HeldCommand>(device.setup, std::move(request), held.job, std::move(place));
  reserve_one_more(holds_);
  reserve_one_more(ungated_);
  reserve_one_more(newest_gated_);
  device.scheduler.add(info.is_out_of_order ? nullptr : info.id, command, holding.rank.value_or(rank_));

  // Nothing may throw from here on, or the caller would give the command to the driver too.
  add_hold(held.hold, is_gated);
  ++entries_;
  if (!info.is_out_of_order) {
    last_held_ = command;
    needs_marker_ = is_contended;
  }
  batch_ = {};
  give_back_bypassed();
  return held;
}

// Returns a hold that is left ungated and unreleased, if there is one.
std::shared_ptr<QueueHold> ProgramQueue::gate_all() {
  for (; !ungated_.empty(); ungated_.pop_back()) {
    std::shared_ptr<QueueHold> hold = ungated_.back();
    if (hold->is_released()) continue;
    try {
      if (!device.has_gates(info)) return hold;
      Gate gate(info.context);
      gate.close(info);
      hold->attach(std::move(gate));
    } catch (const std::exception&) {
      return hold;
    }
  }
  return nullptr;
}

std::shared_ptr<QueueHold> ProgramQueue::try_begin_other() {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<QueueHold> ungated = gate_all()) return ungated;
  ++others_in_progress_;
  note_entry();
  is_batch_undisturbed_ = false;
  return nullptr;
}

QueueHolds ProgramQueue::unreleased_holds() {
  const std::lock_guard lock(mutex_);
  QueueHolds holds;
  std::copy_if(holds_.begin(), holds_.end(), std::back_inserter(holds),
               [](const auto& hold) { return !hold->is_released(); });
  return holds;
}

std::shared_ptr<QueueHold> ProgramQueue::hold_in_front() {
  const std::lock_guard lock(mutex_);
  if (info.is_out_of_order || holds_.empty()) return nullptr;
  const std::shared_ptr<QueueHold>& last = holds_.back();
  return !last->is_released() || (last->has_failed() && hold_group->passes_on_failure) ? last : nullptr;
}

std::optional<Count> ProgramQueue::mark(unsigned own) {
  const std::lock_guard lock(mutex_);
  return others_in_progress_ == own ? std::optional(entries_) : std::nullopt;
}

void ProgramQueue::drained(std::optional<Count> mark) {
  const std::lock_guard lock(mutex_);
  if (mark == entries_) needs_marker_ = false;
  give_back_bypassed();
}

void ProgramQueue::give_back_bypassed() {
  since_gate_ = {};
  if (bypassed_ > Duration{}) device.scheduler.bypass.give_back(std::exchange(bypassed_, {}));
}

bool ProgramQueue::is_short(Duration cost) {
  // A gate in an out-of-order queue would order commands that the program left free.
  if (info.is_out_of_order || device.setup.profile.reads_arguments_late) return false;
  const Duration longest = device.scheduler.constraints().limits.target * longest_short_command;
  if (cost > longest) return false;
  if (cost * pace_->ratio.load() <= longest) return true;
  pace_->ratio = 1;  // The command is about to be timed, which puts the rise into its own cost.
  return false;
}

bool ProgramQueue::make_room(Duration cost, EventList wait_list, bool needs_event, Time now) {
  const bool is_behind_held = batch_.expired() && !holds_.empty() && !holds_.back()->is_released();
  if (!is_behind_held) short_commands_held_ = 0;
  if (is_behind_held && !ungated_.empty() && !needs_event && short_commands_held_ < most_short_commands_held) {
    ++short_commands_held_;
    return false;
  }
  if (must_wait_for(wait_list)) return start_batch(cost, wait_list);

  const double pace = pace_->ratio;
  const std::shared_ptr<Batch> batch = batch_.lock();
  // A pace below 1 may have been measured on other kernels, so it never stretches the budget.
  const Duration room = device.scheduler.constraints().limits.target * batch_aim / std::max(pace, 1.0);
  // Shortening batches is not worth a context's first gate, nor extra gates among tiny launches, where the host is the
  // bottleneck.
  const Profile& profile = device.setup.profile;
  const bool is_long_enough = batch && profile.longest_batch && (since_gate_ + cost) * pace > *profile.longest_batch &&
                              cost * pace > tiny_in_launch_costs * profile.launch_cost;
  if (since_gate_ + cost > room || is_long_enough || is_behind_held) return start_batch(cost, {});

  if (!(batch && batch->try_join(cost)) && !try_bypass(cost * pace, now)) return start_batch(cost, {});
  since_gate_ += cost;
  return true;
}

bool ProgramQueue::try_bypass(Duration cost, Time now) {
  const std::lock_guard lock(mutex_);
  if (!device.scheduler.bypass.try_take(now, cost)) return false;
  bypassed_ += cost;
  return true;
}

bool ProgramQueue::start_batch(Duration cost, EventList wait_list) {
  if (!device.has_gates(info) || gate_all()) return false;
  const bool is_contended = others_in_progress_ != 0;
  Gate gate(info.context);
  const EventHandle marker = enqueue_marker(info, wait_list);
  gate.close(info);
  const auto hold = std::make_shared<QueueHold>(hold_group);
  hold->attach(std::move(gate));

  Batch::Before before{{}, false, std::exchange(bypassed_, {})};
  if (const std::shared_ptr<Batch> previous = batch_.lock(); previous && wait_list.size == 0) {
    before.marker = EventHandle::retain(previous->awaited_event());
    before.has_only_short_commands = is_batch_undisturbed_;
    if (is_batch_undisturbed_) previous->close(marker.get());
  }
  const auto batch = std::make_shared<Batch>(hold, marker, std::move(before), device.scheduler.bypass, pace_, cost);
  reserve_one_more(newest_gated_);
  device.scheduler.add(info.id, batch, rank_);
  add_hold(hold, true);
  last_held_ = {};
  batch_ = batch;
  is_batch_undisturbed_ = !is_contended;
  since_gate_ = cost;
  return true;
}

}  // namespace clslice
