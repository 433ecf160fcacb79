#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Times within this ratio may differ by noise alone.
inline constexpr double same_time = 1.2;

/// Finds the size of a kernel's wave, which OpenCL does not report, from the times of its first few slices.
///
/// A slice's *depth* is its number of work-groups for each compute unit. As the depth grows, the time goes through
/// three phases. It stays *flat* while the compute units have idle SIMD lanes, then *climbs* evenly, and then *jumps*
/// at the first group that must wait for a free place. The survey doubles the depth through the flat part, and adds one
/// at a time through the climb. It only says which readings it needs, and the planner decides whether they are worth a
/// slice.
class WaveSurvey {
 public:
  struct Step {
    Count depth;
    Duration expected;
    Duration at_worst;
  };

  /// A doubtful reading, which a second reading at the same depth would settle.
  struct Doubt {
    Count depth;
    Duration time;
    Duration scale;  ///< The longer of this reading and the previous one, either of which may be correct.
  };

  /// `most_depth` bounds how many groups one compute unit can hold.
  explicit WaveSurvey(Count most_depth) : most_depth_(most_depth) {}

  bool has_begun() const { return depth_ != 0; }

  /// The larger depth to time next, once it has begun, if there is more to learn.
  std::optional<Step> next_step() const;

  /// Set while the end of the flat part, or the jump, rests on the last reading alone.
  const std::optional<Doubt>& doubt() const { return doubt_; }

  /// Whether a depth of 1 should be timed again. A GPU's clock tends to rise just as work begins, and three waves at
  /// the new speed can look like one wave at the old speed.
  bool doubts_speed() const { return !is_speed_checked_ && may_check() && most_depth_ > 1; }

  /// Records the time of one of the depths named above. Returns false if that depth proved wasteful or the time is
  /// unreliable, so that it says nothing about the cost of well-sized slices. A time that is not `is_exact` may include
  /// a wait for another user of the device.
  bool observe(Count depth, Duration time, bool is_exact = true);

  /// The time of the flat part.
  Duration latency() const { return latency_; }

  /// The greatest depth that takes no longer than a depth of 1. A smaller slice is no shorter.
  Count flat_depth() const { return flat_depth_; }

  /// A slice's depth should be a multiple of this. It is 1 until a jump has been seen.
  Count wave_depth() const { return wave_depth_; }

 private:
  enum class Phase { doubling, stepping, done };

  bool may_check() const;
  void start_again();
  bool check(Count depth, Duration time, bool is_exact);
  bool advance(Count depth, Duration time, bool is_exact);

  Count most_depth_;
  Phase phase_ = Phase::doubling;
  Count flat_depth_ = 1;
  Count wave_depth_ = 1;

  // The greatest depth accepted so far, its time, and what its last step added.
  Count depth_ = 0;
  Duration time_{};
  Duration step_{};

  Duration latency_ = Duration::max();

  std::optional<Doubt> doubt_;
  bool retries_step_ = false;  // An inexact time suggested that the flat part has ended, so that depth is tried again.
  bool is_speed_checked_ = false;
  unsigned failed_checks_ = 0;
};

}  // namespace clslice
