#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Finds a kernel's wave, which OpenCL does not report, by choosing the sizes of its first few slices.
///
/// Sizes are in *layers* of one work-group per compute unit. As layers are added, time stays flat while the units
/// have idle lanes, then climbs evenly, then jumps at the first layer that must wait for a place. The survey doubles
/// through the flat part and steps through the climb. Its slices are real work; only their sizes are chosen for it.
///
/// A GPU's clock tends to rise just as work begins, and three waves at the new speed can look like one at the old.
/// So where the wave is long enough to decide the slice, the survey ends by timing its first size again.
class WaveSurvey {
 public:
  /// `most_layers` bounds how many groups one compute unit can hold.
  explicit WaveSurvey(Count most_layers) : most_layers_(most_layers) {}

  /// The size to try next, if there is more to learn and it is expected to fit `target`. Where one layer already
  /// exceeds the target the flat part is still sought, but never by a slice that might last longer than `ceiling`.
  std::optional<Count> next(Duration target, Duration ceiling) const;

  /// Takes the time of the size that next() gave. Returns false if that size proved wasteful, and so says nothing
  /// about the cost of good ones.
  /// A time that is not `is_exact` may include a wait for another user of the device.
  bool observe(Count layers, Duration time, bool is_exact = true);

  /// The most layers that take no longer than one. A smaller slice is no shorter.
  Count flat_layers() const { return flat_layers_; }

  /// Slices should be a multiple of this. It is 1 until a jump has been seen.
  Count wave_layers() const { return wave_layers_; }

 private:
  enum class Phase { doubling, stepping, confirming_jump, done };

  std::optional<Count> next_larger(Duration target, Duration ceiling) const;
  bool check_speed(Duration time, bool is_exact);

  Count most_layers_;
  Phase phase_ = Phase::doubling;
  Count flat_layers_ = 1;
  Count wave_layers_ = 1;

  // The largest size accepted so far, its time, and what its last layer added.
  Count layers_ = 0;
  Duration time_{};
  Duration step_{};

  Duration latency_ = Duration::max();
  Duration jump_time_{};

  bool doubts_step_ = false;  // The flat part seemed to end, by an inexact time, so that size is tried again.
  bool is_speed_checked_ = false;
  unsigned failed_checks_ = 0;
};

}  // namespace clslice
