#include "policy/pacer.hpp"

#include <algorithm>

namespace clslice {
namespace {

constexpr Duration display_period{1000.0 / 60};

}  // namespace

// The rest that is owed is stored as busy time, not as a deadline, so that a change of share also applies to the rest
// in progress.
void Pacer::record(Time end, Duration time, double share, Duration room) {
  const Duration rested = std::max(end - time - last_end_, Duration{});
  if (share < 1) {
    // A rest that ran too long shortens the next one, but idle time earns no more credit than one slice's worth.
    unpaid_ = std::max(unpaid_ - rested * share / (1 - share), -time) + time;
  } else {
    unpaid_ = {};
  }
  last_end_ = end;

  // Leaving room after every slice would idle the device half the time when a wave is just over the budget. A waiting
  // frame runs between two such slices anyway, because neither is queued behind the other, and that gap counts as room.
  unbroken_ = (rested >= room / 2 ? Duration{} : unbroken_) + time;
  // If room were left any sooner, the gaps would settle just ahead of the frames, and be wasted.
  room_ = unbroken_ >= display_period - room ? room : Duration{};
}

Time Pacer::rests_until(double share) const { return last_end_ + std::max(room_, unpaid_ * (1 - share) / share); }

}  // namespace clslice
