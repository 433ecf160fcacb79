#include "policy/pacer.hpp"

#include <algorithm>

namespace clslice {

// The debt is kept as busy time, not as a deadline, so that a new share applies to the rest in progress.
void Pacer::record(Time end, Duration time, double share, Duration room) {
  if (share < 1) {
    const Duration rested = std::max(end - time - last_end_, Duration{});
    // Waking late is made up for in the next rest, but idleness earns no more than that.
    unpaid_ = std::max(unpaid_ - rested * share / (1 - share), -time) + time;
  } else {
    unpaid_ = {};
  }
  last_end_ = end;
  room_ = room;
}

Time Pacer::rests_until(double share) const { return last_end_ + std::max(room_, unpaid_ * (1 - share) / share); }

}  // namespace clslice
