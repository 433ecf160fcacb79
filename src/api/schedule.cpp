#include "clslice/schedule.hpp"

#include "core/errors.hpp"
#include "scheduler/calendar.hpp"

namespace clslice {
namespace {

template <class State>
State& usable(const std::shared_ptr<State>& state) {
  if (!state) throw bad_input("this task or reservation has been moved from");
  state->process.check();
  return *state;
}

}  // namespace

Task::~Task() {
  if (state_ && state_->process.is_this_one()) state_->retire();
}

TaskStatistics Task::statistics() const { return usable(state_).statistics(); }

Reservation::~Reservation() {
  if (state_ && !state_->process.is_this_one()) abandon(std::move(state_));
}

void Reservation::begin_frame() const { usable(state_).begin_frame(std::chrono::steady_clock::now()); }

void Reservation::end_frame() const { usable(state_).end_frame(); }

}  // namespace clslice
