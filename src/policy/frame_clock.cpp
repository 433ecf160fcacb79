#include "policy/frame_clock.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

constexpr double late_gain = 0.1;

}  // namespace

void FrameClock::begin(Time now) {
  frame_end_ = now + length;
  const double periods = phase_ ? std::round((now - *phase_) / period) : 0;
  if (!phase_ || periods > most_silent_periods) return void(phase_ = now);

  // A begin_frame() call can be delayed, but never comes early. So an early one moves the phase at once, and a late one
  // moves it only slightly.
  const Time due = *phase_ + periods * period;
  phase_ = now < due || periods == 0 ? now : due + (now - due) * late_gain;
}

Window FrameClock::next(Time now) const {
  if (now < frame_end_) return {frame_end_ - length, frame_end_};
  if (!phase_) return {};
  // A frame that is late keeps its window for as long as it would have lasted.
  const double periods = std::max(std::floor((now - *phase_ - length) / period) + 1, 1.0);
  if (periods > most_silent_periods) return {};
  const Time start = *phase_ + periods * period;
  return {start, start + length};
}

}  // namespace clslice
