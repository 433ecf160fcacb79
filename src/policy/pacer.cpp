#include "policy/pacer.hpp"

#include <algorithm>

namespace clslice {
namespace {

constexpr Duration display_period{1000.0 / 60};

}  // namespace

// The debt is kept as busy time, not as a deadline, so that a new share applies to the rest in progress.
void Pacer::record(Time end, Duration time, double share, Duration room) {
  const Duration rested = std::max(end - time - last_end_, Duration{});
  if (share < 1) {
    // Waking late is made up for in the next rest, but idleness earns no more than that.
    unpaid_ = std::max(unpaid_ - rested * share / (1 - share), -time) + time;
  } else {
    unpaid_ = {};
  }
  last_end_ = end;

  // Room after every slice would idle the device half the time where a wave is just over the budget. A frame that is
  // waiting takes its own turn between two such slices, since none is queued behind another, and that counts as room.
  unbroken_ = (rested >= room / 2 ? Duration{} : unbroken_) + time;
  // Not sooner, or the rests lock in just ahead of the frames and are wasted.
  room_ = unbroken_ >= display_period - room ? room : Duration{};
}

Time Pacer::rests_until(double share) const { return last_end_ + std::max(room_, unpaid_ * (1 - share) / share); }

}  // namespace clslice
