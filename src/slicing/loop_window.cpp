#include "slicing/loop_window.hpp"

#include <algorithm>
#include <utility>

namespace clslice {

LoopWindow::LoopWindow(Count total_groups, Count slots, Count first, bool may_wait)
    : total_groups_(total_groups), first_(first), may_wait_(may_wait), counters_(static_cast<std::size_t>(slots)) {}

bool LoopWindow::has_finished(Count position) const {
  return position < first_ || (position < end() && member(position).has_finished);
}

bool LoopWindow::is_presumed_to_finish(Count position) const {
  const Count given = given_to(position);
  return enough_ != 0 && given >= enough_ && given > member(position).had.iterations;
}

Count LoopWindow::next() const {
  Count position = may_wait_ ? std::max(last_slice_end_, first_) : first_;
  while (position < end() && (has_finished(position) || is_presumed_to_finish(position))) ++position;
  return may_wait_ && position == end_of_room() ? first_ : position;
}

Count LoopWindow::iterations_left(Count from, Count to) const {
  const Count given = given_to(from);
  if (given >= enough_) return 0;
  for (Count position = from; position < std::min(to, end() + 1); ++position) {
    if (given_to(position) != given) return 0;
  }
  return enough_ - given;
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

void LoopWindow::start(Count from, Count to, Count iterations) {
  last_slice_end_ = to;
  if (to > end()) groups_.resize(static_cast<std::size_t>(to - first_));
  for (Count position = from; position < to; ++position)
    groups_[static_cast<std::size_t>(position - first_)].given += iterations;
}

LoopWindow::Suspended LoopWindow::record(Count from, Count to, Share share, const std::uint32_t* counters) {
  Suspended all;
  Count most_to_finish = 0;
  Count most_without_finishing = 0;
  for (Count position = from; position < to; ++position) {
    if (has_finished(position)) continue;
    const auto slot = static_cast<std::size_t>(position % slots());
    const std::uint32_t suspended = counters[slot] - std::exchange(counters_[slot], counters[slot]);
    Member& group = groups_[static_cast<std::size_t>(position - first_)];
    group.has_finished = suspended == 0;
    group.suspended_items = suspended;
    Count& most = group.has_finished ? most_to_finish : most_without_finishing;
    most = std::max(most, group.had.iterations + share.iterations);
    if (!group.has_finished) group.had = {group.had.iterations + share.iterations, group.had.time + share.time};
    longest_time_ = std::max(longest_time_, group.had.time);
    all = {all.items + suspended, std::max<Count>(all.most_in_a_group, suspended)};
  }
  most_iterations_ = std::max({most_iterations_, most_to_finish, most_without_finishing});
  if (most_without_finishing >= enough_) enough_ = 0;
  if (most_to_finish > most_without_finishing && (enough_ == 0 || most_to_finish < enough_)) enough_ = most_to_finish;
  for (; !groups_.empty() && groups_.front().has_finished; ++first_) {
    groups_.pop_front();
    last_slice_end_ = 0;
  }
  return all;
}

void LoopWindow::start_again(Count slots) {
  groups_.clear();
  last_slice_end_ = 0;
  counters_.assign(static_cast<std::size_t>(slots), 0);
}

}  // namespace clslice
