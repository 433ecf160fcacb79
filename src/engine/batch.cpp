#include "engine/batch.hpp"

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
  ++launches_;
  return true;
}

void Batch::close(cl_event end) {
  EventHandle retained = EventHandle::retain(end);
  const std::lock_guard lock(mutex_);
  if (!is_open_) std::swap(end_, retained);
}

Work::State Batch::poll(const Terms& /*terms*/) {
  if (!hold_.gate()) return State::done;
  if (!is_next_in_queue_ && execution_status(hold_.marker()) <= CL_COMPLETE) {
    is_next_in_queue_ = true;
    bypass_.give_back(before_.bypassed);
  }
  const bool is_ready = is_next_in_queue_ || (before_.marker && execution_status(before_.marker.get()) <= CL_COMPLETE);
  return is_ready ? State::ready : State::waiting;
}

Duration Batch::next_turn_time(const Terms& /*terms*/) const {
  const std::lock_guard lock(mutex_);
  return expected_time({});
}

std::optional<Turn> Batch::take_turn(const Terms& /*terms*/) {
  {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
  }
  hold_.open();

  Turn turn;
  if (is_next_in_queue_ || before_.has_only_launches) turn.event = end_;
  turn.launches = launches_;
  turn.is_predictable = true;
  return turn;
}

Duration Batch::expected_time(const Turn& /*turn*/) const { return cost_ * pace_->ratio.load(); }

double Batch::spread() const { return batch_spread; }

bool Batch::finish_turn(const Turn& turn, const Outcome& outcome, const Terms& /*terms*/) {
  if (turn.event && outcome.status == CL_COMPLETE) {
    // A batch is timed on the host, so a frame that went before it counts too. That seldom happens to two in a row.
    const double measured = outcome.time / cost_;
    const double believed = std::min(measured, std::exchange(pace_->last_measured, measured));
    const double pace = pace_->ratio;
    pace_->ratio = pace + (believed - pace) * pace_gain;
  }
  return false;
}

}  // namespace clslice
