// What the planner is given, and what it answers.
#pragma once

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// What a slice may cost.
struct Limits {
  Duration target{};                   ///< A slice should take less than this.
  Duration ceiling = Duration::max();  ///< Never risk exceeding this, even if one wave exceeds the target.
  bool overlaps = false;               ///< The next slice fills the units that a partly filled wave leaves idle.
  bool is_cut_short = false;           ///< The target is lower than usual, for this slice only.
  bool may_pair = false;               ///< A slice may be queued as soon as the one before it starts.

  /// This much work is queued in any case, so a shorter slice would not shorten anyone's wait.
  Duration queued_ahead{};

  Count max_groups = most_groups;

  // Where slices are boxes, a slice that is larger than a row or a plane of the range must hold whole rows or planes.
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

  /// This plan, adjusted to the number of groups that the shape of the range allows.
  SlicePlan resized(Count real_groups, Count compute_units) const {
    // A slice that was only trimmed to whole rows is not a leftover. If it were, the model would never learn of a fall
    // in cost.
    const bool is_much_the_same = purpose == Purpose::survey
                                      ? divide_up(real_groups, compute_units) == divide_up(groups, compute_units)
                                      : real_groups < groups && 2 * real_groups > groups;
    if (real_groups == groups || is_much_the_same) return {real_groups, purpose, is_paired};
    return {real_groups, Purpose::leftover};
  }
};

/// One slice of a resumable launch.
struct LoopSlice {
  Count groups = 0;      ///< The groups in it that have not finished.
  Count iterations = 1;  ///< The most that each of their work-items may run.
  Count end = 0;         ///< The position after its last group.
  double running = 1;    ///< The fraction of those groups' work-items that is still running.
  Count left = 0;  ///< The iterations that each of its groups is presumed to need still, or zero if that is unknown.
  bool resumes = false;  ///< Its first group has run before.

  bool should_finish() const { return left != 0 && iterations >= left; }
};

}  // namespace clslice
