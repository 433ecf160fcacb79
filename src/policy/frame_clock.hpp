#pragma once

#include <optional>

#include "core/time.hpp"

namespace clslice {

/// A stretch of time for which the device is to be left free.
struct Window {
  Time start = never;
  Time end = never;
};

inline Window earlier(const Window& a, const Window& b) { return b.start < a.start ? b : a; }

/// Predicts a program's frames from the times of its begin_frame() calls.
class FrameClock {
 public:
  /// After this many periods with no begin_frame(), the program has stopped drawing, and the device is not kept free
  /// until it starts again.
  static constexpr double most_silent_periods = 8;

  FrameClock(Duration its_period, Duration its_length) : period(its_period), length(its_length) {}

  const Duration period;
  const Duration length;

  void begin(Time now);
  void end() { frame_end_ = {}; }

  /// The frame in progress, or else the next.
  Window next(Time now) const;

 private:
  std::optional<Time> phase_;  // When the last frame was due, without its jitter.
  Time frame_end_{};
};

}  // namespace clslice
