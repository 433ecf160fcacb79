#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// The groups of a suspended launch that are in progress, from the oldest unfinished one to the newest that has
/// started.
///
/// A slice covers consecutive positions, and any group in it that has already finished returns at once. The group at a
/// position keeps its state in slot `position % slots`, which limits the size of the window.
///
/// If groups have all needed a similar number of iterations, a group that has been given that many is presumed to
/// finish, so that a slice of later groups can be queued before the report confirms it. A group that has not finished
/// after all is resumed afterwards.
class LoopWindow {
 public:
  /// The work that a group did in a slice in which it did not finish, or in all such slices together.
  struct Share {
    Count iterations = 0;
    Duration time{};
  };

  /// The work-items that a slice left suspended.
  struct Suspended {
    Count items = 0;
    Count most_in_a_group = 0;
  };

  /// The groups below `first` have finished. Each slice starts at the oldest unfinished group, unless groups `may_wait`
  /// for one another. In that case the slices cycle through all the groups that have a slot, for as long as the oldest
  /// does not finish.
  LoopWindow(Count total_groups, Count slots, Count first = 0, bool may_wait = false);

  Count slots() const { return counters_.size(); }

  /// All positions below this have finished.
  Count first() const { return first_; }
  bool is_done() const { return first_ == total_groups_; }

  /// None from this on has started.
  Count end() const { return first_ + groups_.size(); }

  /// Where the next slice starts.
  Count next() const;

  /// False while every group that has a slot is presumed to finish.
  bool has_next() const { return next() < end_of_room(); }

  /// Whether later groups have to wait for a slot.
  bool is_short_of_slots() const { return end_of_room() < total_groups_; }

  /// The iterations that the groups of [from, to) are presumed to need still, or zero if that is unknown or differs.
  Count iterations_left(Count from, Count to) const;

  /// How many iterations the group at first() has run.
  Count iterations() const { return groups_.empty() ? 0 : groups_.front().had.iterations; }

  Duration time_of(Count position) const { return position < end() ? member(position).had.time : Duration{}; }

  /// The longest that any group has run so far.
  Duration longest_time() const { return longest_time_; }

  /// The most iterations that any group may have run so far.
  Count most_iterations() const { return most_iterations_; }

  /// The work that the groups from first() on have done, counted in groups, if a whole group takes about
  /// `group_iterations`.
  double partial_groups(double group_iterations) const;

  /// The length of the run from next() that holds `unfinished` groups, or as many as there is room for.
  Count span_with(Count unfinished) const;

  Count unfinished_in(Count from, Count to) const;

  /// The fraction of those groups that is still running, if one running item keeps `item_part` of its group busy.
  double running_in(Count from, Count to, double item_part) const;

  /// Records the start of a slice of the positions [from, to).
  void start(Count from, Count to, Count iterations);

  /// Records the end of a slice of the positions [from, to). `counters` has a counter for each slot, which has
  /// increased by the number of work-items that were suspended there.
  Suspended record(Count from, Count to, Share share, const std::uint32_t* counters);

  /// Forgets that the unfinished groups started, and changes the number of slots. No item may have been suspended.
  void start_again(Count slots);

  /// The window is then done as soon as the groups that have started have finished.
  void start_no_more() { total_groups_ = end(); }

 private:
  struct Member {
    Share had;
    Count given = 0;  // Iterations, with those of slices whose reports have not come.
    bool has_finished = false;
    std::uint32_t suspended_items = UINT32_MAX;  // Until its first report, any number.
  };

  const Member& member(Count position) const { return groups_[static_cast<std::size_t>(position - first_)]; }
  bool has_finished(Count position) const;
  bool is_presumed_to_finish(Count position) const;
  Count given_to(Count position) const { return position < end() ? member(position).given : 0; }
  Count end_of_room() const { return std::min(first_ + slots(), total_groups_); }

  Count total_groups_;
  Count first_;
  bool may_wait_;
  Count last_slice_end_ = 0;  // Zero if the oldest group has finished since.
  Count enough_ = 0;          // Iterations within which groups have lately finished. Zero if one has outlasted that.
  Duration longest_time_{};
  Count most_iterations_ = 0;
  std::deque<Member> groups_;
  std::vector<std::uint32_t> counters_;
};

}  // namespace clslice
