#pragma once

#include "core/time.hpp"

namespace clslice {

/// Decides how long the device rests between slices.
class Pacer {
 public:
  /// Accounts for a slice that kept the device busy for `time`, up to `end`. A non-zero `room` means that the slice had
  /// to exceed the budget. The device is then left free for that long about once in each display period.
  void record(Time end, Duration time, double share, Duration room);

  /// When the next slice may be submitted.
  Time rests_until(double share) const;

 private:
  Time last_end_{};
  Duration room_{};
  Duration unbroken_{};  // Busy time since the last gap that a frame could have used.
  Duration unpaid_{};    // Busy time whose rest has not been taken. Negative after a rest that ran over.
};

}  // namespace clslice
