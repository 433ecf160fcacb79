#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Decides whether a kernel whose work has no short bound may still be trusted to cost what it did last time. While it
/// is on, each launch starts again from the smallest slice.
///
/// A *jump* is a launch that held the device far longer than expected. Another user of the device can look the same,
/// and caution is expensive in a stream. So it lasts for good only once the jump is beyond doubt.
class Caution {
 public:
  /// Whether `time` is long enough to count as a jump.
  static bool is_jump(Duration time, Duration expected, Duration budget);

  /// Whether a launch with this bound on its time, if any, could jump. A branch on memory can hide all of the bound.
  static bool may_jump(std::optional<Duration> longest, Duration budget) {
    return !longest || is_jump(*longest, {}, budget);
  }

  bool is_on() const { return is_permanent_ || launches_left_ != 0; }
  bool is_permanent() const { return is_permanent_; }

  /// It may be called again as the same jump grows. `is_certain` says that the kernel was on the device all that time.
  void note_jump(Duration time, bool is_certain);

  /// A launch that started with caution has ended. In all it took `time`, where the one before it suggested `expected`.
  void note_launch(Duration time, Duration expected, Duration budget);

 private:
  bool is_permanent_ = false;
  Count launches_left_ = 0;
  Duration longest_jump_{};
  Duration longest_forgiven_{};
};

}  // namespace clslice
