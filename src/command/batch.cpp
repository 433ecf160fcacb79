#include "command/batch.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

constexpr double pace_gain = 0.3;
constexpr double batch_spread = 0.05;

}  // namespace

bool Batch::try_join(Duration cost) {
  const std::lock_guard lock(mutex_);
  if (is_open_) return false;
  cost_ += cost;
  ++commands_;
  return true;
}

void Batch::close(cl_event end) {
  EventHandle retained = EventHandle::retain(end);
  const std::lock_guard lock(mutex_);
  if (!is_open_) std::swap(end_, retained);
}

Readiness Batch::poll(const Constraints& /*constraints*/) {
  if (hold_->is_released()) return Readiness::done;
  if (!is_next_in_queue_ && execution_status(marker_.get()) <= CL_COMPLETE) {
    is_next_in_queue_ = true;
    bypass_.give_back(before_.bypassed);
  }
  const bool is_ready = is_next_in_queue_ || (before_.marker && execution_status(before_.marker.get()) <= CL_COMPLETE);
  return is_ready ? Readiness::ready : Readiness::waiting;
}

Duration Batch::next_time(const Constraints& /*constraints*/) const {
  const std::lock_guard lock(mutex_);
  return expected_time({});
}

void Batch::open() {
  {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
  }
  hold_->release(QueueHold::Ending::well);
}

std::optional<Submission> Batch::submit(const Constraints& /*constraints*/) {
  open();
  Submission submission;
  // A copy would retain the event, which can fail, and the scheduler cannot recover from an exception.
  if (is_next_in_queue_ || before_.has_only_short_commands) submission.event = std::move(end_);
  submission.commands = commands_;
  submission.is_predictable = true;
  return submission;
}

Duration Batch::expected_time(const Submission& /*submission*/) const { return cost_ * pace_->ratio.load(); }

double Batch::spread() const { return batch_spread; }

bool Batch::complete(const Submission& submission, const Outcome& outcome, const Constraints& /*constraints*/) {
  if (submission.event && outcome.status == CL_COMPLETE) {
    // A batch is timed on the host, so its time includes any frame that ran before it. That seldom happens to two
    // batches in a row.
    const double measured = outcome.time / cost_;
    const double believed = std::min(measured, std::exchange(pace_->last_measured, measured));
    const double pace = pace_->ratio;
    pace_->ratio = pace + (believed - pace) * pace_gain;
  }
  return false;
}

// The driver runs its commands by itself, so nothing is lost.
EventHandle Batch::abandon(const std::string& /*cause*/) {
  if (!hold_->is_released()) open();
  return {};
}

}  // namespace clslice
