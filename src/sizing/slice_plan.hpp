// What the planner is given, and what it answers.
#pragma once

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// What a slice may cost.
struct Limits {
  Duration target{};                   ///< To stay under.
  Duration ceiling = Duration::max();  ///< Not to be risked even where one wave exceeds the target.
  bool overlaps = false;               ///< The next slice fills the units that a part wave leaves idle.
  bool is_cut_short = false;           ///< The target is lower than usual, for this slice only.
  bool may_pair = false;               ///< A slice may be queued as soon as the one before it starts.
  Duration queued_ahead{};             ///< So much work is queued in any case, so a shorter slice spares nobody a wait.
  Count max_groups = most_groups;

  // Where slices are boxes, one that is larger than a row or a plane of the range holds whole ones.
  Count row_groups = most_groups;
  Count plane_groups = most_groups;
};

struct SlicePlan {
  enum class Purpose {
    survey,    ///< Sized to find the wave, or to check a reading.
    growth,    ///< Held back by the cap on growth; the prediction is only an upper bound.
    steady,    ///< Sized to the target.
    leftover,  ///< Cut short by the end of a launch, a row or a region, or by a frame.
  };

  Count groups = 0;
  Purpose purpose = Purpose::steady;
  bool is_paired = false;  ///< It is less than a wave, and counts on the next slice to fill the device.

  /// Whether its time is predicted, and not merely bounded, once the cost has been measured.
  bool is_sized() const { return purpose == Purpose::steady || purpose == Purpose::leftover; }

  /// The slice once the shape of the range has had its say.
  SlicePlan resized(Count real_groups, Count compute_units) const {
    // One that was only trimmed to whole rows is no leftover, or the model would never learn of a fall in cost.
    const bool is_much_the_same = purpose == Purpose::survey
                                      ? divide_up(real_groups, compute_units) == divide_up(groups, compute_units)
                                      : real_groups < groups && 2 * real_groups > groups;
    if (real_groups == groups || is_much_the_same) return {real_groups, purpose, is_paired};
    return {real_groups, Purpose::leftover};
  }
};

/// One slice of a resumable launch.
struct LoopSlice {
  Count groups = 0;      ///< Those in it that have not finished.
  Count iterations = 1;  ///< The most that each of their work-items may run.
  Count end = 0;         ///< The position after its last group.
  double running = 1;    ///< The part of those groups that is still running, as opposed to items that have ended.
  Count left = 0;  ///< The iterations that each of its groups is presumed to need still, or zero if that is unknown.
  bool resumes = false;  ///< Its first group has run before.

  bool should_finish() const { return left != 0 && iterations >= left; }
};

}  // namespace clslice
