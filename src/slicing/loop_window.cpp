#include "slicing/loop_window.hpp"

#include <algorithm>
#include <utility>

namespace clslice {

LoopWindow::LoopWindow(Count total_groups, Count slots)
    : total_groups_(total_groups), counters_(static_cast<std::size_t>(slots)) {}

bool LoopWindow::has_finished(Count position) const {
  return position < first_ || (position < end() && groups_[static_cast<std::size_t>(position - first_)].has_finished);
}

Count LoopWindow::span_with(Count unfinished) const {
  const Count room = std::min(slots(), total_groups_ - first_);
  Count span = 0;
  for (; span < room && unfinished != 0; ++span) unfinished -= has_finished(first_ + span) ? 0 : 1;
  return span;
}

Count LoopWindow::unfinished_in(Count from, Count to) const {
  Count unfinished = 0;
  for (Count position = from; position < to; ++position) unfinished += has_finished(position) ? 0 : 1;
  return unfinished;
}

void LoopWindow::start_until(Count position) {
  if (position > end()) groups_.resize(static_cast<std::size_t>(position - first_));
}

Count LoopWindow::record(Count from, Count to, Count iterations, const std::uint32_t* counters) {
  Count all_suspended = 0;
  for (Count position = from; position < to; ++position) {
    if (has_finished(position)) continue;
    const auto slot = static_cast<std::size_t>(position % slots());
    const std::uint32_t suspended = counters[slot] - std::exchange(counters_[slot], counters[slot]);
    Member& group = groups_[static_cast<std::size_t>(position - first_)];
    group = {group.iterations + iterations, suspended == 0};
    all_suspended += suspended;
  }
  for (; !groups_.empty() && groups_.front().has_finished; ++first_) groups_.pop_front();
  return all_suspended;
}

void LoopWindow::start_again(Count slots) {
  groups_.clear();
  counters_.assign(static_cast<std::size_t>(slots), 0);
}

}  // namespace clslice
