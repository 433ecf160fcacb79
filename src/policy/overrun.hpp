#pragma once

#include <algorithm>

#include "clslice/duration.hpp"

namespace clslice {

/// How far a turn that is still on the device has outlasted its prediction.
enum class Overrun {
  none,
  late,     ///< Past what noise or a change of clock explains.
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
