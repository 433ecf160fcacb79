#pragma once

#include <algorithm>

#include "clslice/duration.hpp"

namespace clslice {

/// One frame of a 60 Hz display. Whatever holds the device for longer makes the desktop stutter.
inline constexpr Duration display_frame{1000.0 / 60};

/// Slices are sized to end at the budget, so noise takes some of them a little past it. That does not count as breaking
/// it.
inline bool breaks_budget(Duration slice, Duration budget) { return slice > 1.5 * budget; }

/// Whether the budget counts as kept, when `broken` of `device_time` was in slices that broke it.
inline bool keeps_budget(Duration broken, Duration device_time) { return broken <= device_time / 10; }

/// So long that the user sees it, and should be told even if it happens once.
inline bool is_freeze(Duration slice, Duration budget) { return slice > std::max(4 * budget, Duration(100)); }

/// How far a turn that is still on the device has outlasted its prediction.
enum class Overrun {
  none,
  late,     ///< Later than noise or a change of clock speed can explain.
  runaway,  ///< Worth telling the user.
  stuck,    ///< Not worth waiting for, even though its result is wanted.
};

/// `expected` is zero for a turn of unknown cost.
inline Overrun overrun_of(Duration running, Duration expected, Duration budget) {
  const Duration usual = std::max(expected, budget);
  const Duration runaway = std::max<Duration>(10 * usual, std::chrono::seconds(2));
  if (running > 5 * runaway) return Overrun::stuck;
  if (running > runaway) return Overrun::runaway;
  return running > 4 * usual + Duration(100) ? Overrun::late : Overrun::none;
}

}  // namespace clslice
