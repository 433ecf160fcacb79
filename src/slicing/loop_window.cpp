#include "slicing/loop_window.hpp"

#include <algorithm>
#include <utility>

namespace clslice {

LoopWindow::LoopWindow(Count total_groups, Count slots, Count first, bool may_wait)
    : total_groups_(total_groups), first_(first), may_wait_(may_wait), counters_(static_cast<std::size_t>(slots)) {}

bool LoopWindow::has_finished(Count position) const {
  return position < first_ || (position < end() && member(position).has_finished);
}

Count LoopWindow::next() const {
  if (!may_wait_) return first_;
  Count position = std::max(last_slice_end_, first_);
  while (position < end_of_room() && has_finished(position)) ++position;
  return position < end_of_room() ? position : first_;
}

double LoopWindow::partial_groups(double group_iterations) const {
  constexpr double most_of_unfinished = 0.99;
  double sum = 0;
  for (const Member& group : groups_) {
    const double part = static_cast<double>(group.had.iterations) / std::max(group_iterations, 1.0);
    sum += group.has_finished ? 1 : std::min(part, most_of_unfinished);
  }
  return sum;
}

Count LoopWindow::span_with(Count unfinished) const {
  const Count from = next();
  Count to = from;
  for (; to < end_of_room() && unfinished != 0; ++to) unfinished -= has_finished(to) ? 0 : 1;
  return to - from;
}

Count LoopWindow::unfinished_in(Count from, Count to) const {
  Count unfinished = 0;
  for (Count position = from; position < to; ++position) unfinished += has_finished(position) ? 0 : 1;
  return unfinished;
}

double LoopWindow::running_in(Count from, Count to, double item_part) const {
  double running = 0;
  for (Count position = std::max(from, first_); position < to; ++position)
    running += position < end() ? std::min(member(position).suspended_items * item_part, 1.0) : 1;
  return running / static_cast<double>(std::max<Count>(unfinished_in(from, to), 1));
}

void LoopWindow::start_until(Count position) {
  last_slice_end_ = position;
  if (position > end()) groups_.resize(static_cast<std::size_t>(position - first_));
}

Count LoopWindow::record(Count from, Count to, Share share, const std::uint32_t* counters) {
  Count all_suspended = 0;
  for (Count position = from; position < to; ++position) {
    if (has_finished(position)) continue;
    const auto slot = static_cast<std::size_t>(position % slots());
    const std::uint32_t suspended = counters[slot] - std::exchange(counters_[slot], counters[slot]);
    Member& group = groups_[static_cast<std::size_t>(position - first_)];
    group.has_finished = suspended == 0;
    group.suspended_items = suspended;
    if (!group.has_finished) group.had = {group.had.iterations + share.iterations, group.had.time + share.time};
    longest_time_ = std::max(longest_time_, group.had.time);
    all_suspended += suspended;
  }
  for (; !groups_.empty() && groups_.front().has_finished; ++first_) {
    groups_.pop_front();
    last_slice_end_ = 0;
  }
  return all_suspended;
}

void LoopWindow::start_again(Count slots) {
  groups_.clear();
  last_slice_end_ = 0;
  counters_.assign(static_cast<std::size_t>(slots), 0);
}

}  // namespace clslice
