#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Decides whether a kernel whose work has no short bound may still be trusted to cost what it did last time. While
/// caution is on, each launch starts again from the smallest slice.
///
/// A *jump* is a launch that held the device far longer than expected. Waiting for another user of the device can look
/// the same, and caution is expensive in a stream of launches. So caution becomes permanent only once a jump is beyond
/// doubt.
class Caution {
 public:
  /// Whether `time` is long enough to count as a jump.
  static bool is_jump(Duration time, Duration expected, Duration budget);

  /// Whether a launch could jump, given the upper bound on its time, if it has one. A long bound does not help, because
  /// a branch on data may have skipped all of that work so far.
  static bool may_jump(std::optional<Duration> longest, Duration budget) {
    return !longest || is_jump(*longest, {}, budget);
  }

  bool is_on() const { return is_permanent_ || launches_left_ != 0; }
  bool is_permanent() const { return is_permanent_; }

  /// May be called again as the same jump grows longer. `is_certain` says that the kernel was on the device all that
  /// time.
  void note_jump(Duration time, bool is_certain);

  /// A cautious launch has ended. It took `time` in total, where the previous launch predicted `expected`.
  void note_launch(Duration time, Duration expected, Duration budget);

 private:
  bool is_permanent_ = false;
  Count launches_left_ = 0;
  Duration longest_jump_{};
  Duration longest_forgiven_{};
};

}  // namespace clslice
