#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// The groups of a suspended launch that are in progress: from the oldest unfinished one to the newest started.
///
/// A slice is a run of positions, and those in it that have finished leave at once. The group at a position keeps its
/// state in slot `position % slots`, which bounds the window.
///
/// Where groups have proved to need a like number of iterations, one that has been given so many is presumed to finish,
/// so that a slice of later groups can be queued before the report says so. If it does not, it is resumed afterwards.
class LoopWindow {
 public:
  /// What a group has had of a slice that it did not finish in, or of all such slices.
  struct Share {
    Count iterations = 0;
    Duration time{};
  };

  /// The work-items that a slice left suspended.
  struct Suspended {
    Count items = 0;
    Count most_in_a_group = 0;
  };

  /// The groups below `first` have finished. A slice starts at the oldest group, unless groups `may_wait` for one
  /// another. Then the slices go round all that have a slot, for as long as the oldest does not finish.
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

  /// Of any group so far.
  Duration longest_time() const { return longest_time_; }

  /// What the groups from first() on have done, in groups, if a whole one takes about so many iterations.
  double partial_groups(double group_iterations) const;

  /// The length of the run from next() that holds `unfinished` groups, or as many as there is room for.
  Count span_with(Count unfinished) const;

  Count unfinished_in(Count from, Count to) const;

  /// The part of those groups that is still running, where one item keeps `item_part` of its group busy.
  double running_in(Count from, Count to, double item_part) const;

  /// Takes the start of a slice of the positions [from, to).
  void start(Count from, Count to, Count iterations);

  /// Takes the end of a slice of the positions [from, to). `counters` has one for each slot, which has gone up by the
  /// work-items that were suspended there.
  Suspended record(Count from, Count to, Share share, const std::uint32_t* counters);

  /// Forgets that the unfinished groups started, and changes the number of slots. No item may have been suspended.
  void start_again(Count slots);

  /// It is done when the groups that have started have finished.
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
  std::deque<Member> groups_;
  std::vector<std::uint32_t> counters_;
};

}  // namespace clslice
