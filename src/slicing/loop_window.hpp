#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "slicing/geometry.hpp"

namespace clslice {

/// The groups of a resumable launch that are in progress: from the oldest unfinished one to the newest started.
///
/// A slice is a run of positions, so it starts at the oldest, and those in it that have finished leave at once. The
/// group at a position keeps its state in slot `position % slots`, which bounds the window.
class LoopWindow {
 public:
  LoopWindow(Count total_groups, Count slots);

  Count slots() const { return counters_.size(); }

  /// All positions below this have finished.
  Count first() const { return first_; }

  /// None from this on has started.
  Count end() const { return first_ + groups_.size(); }

  /// How many iterations the group at first() has run.
  Count iterations() const { return groups_.empty() ? 0 : groups_.front().iterations; }

  /// The length of the run from first() that holds `unfinished` groups, or as many as there is room for.
  Count span_with(Count unfinished) const;

  Count unfinished_in(Count from, Count to) const;

  void start_until(Count position);

  /// Takes the end of a slice of the positions [from, to). `counters` has one for each slot, which has gone up by the
  /// work-items that were suspended there. Returns their sum.
  Count record(Count from, Count to, Count iterations, const std::uint32_t* counters);

  /// Forgets that the unfinished groups started, and changes the number of slots. No item may have been suspended.
  void start_again(Count slots);

 private:
  struct Member {
    Count iterations = 0;
    bool has_finished = false;
  };

  bool has_finished(Count position) const;

  Count total_groups_;
  Count first_ = 0;
  std::deque<Member> groups_;
  std::vector<std::uint32_t> counters_;
};

}  // namespace clslice
