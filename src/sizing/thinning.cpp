#include "sizing/thinning.hpp"

#include <algorithm>
#include <utility>

namespace clslice {
namespace {

// The *excess* of a slice is its time beyond what the mean cost of a group predicts. These are multiples of the target.
// A launch is even if no excess is above the first, and a trial fails at once above the second.
constexpr double even_excess = 0.25;
constexpr double gross_excess = 2;

constexpr double like_fineness = 1.5;

constexpr Count wait_growth = 2;
constexpr Count longest_wait = 1000;
// After this many even launches beyond the next wait, earlier setbacks are forgotten.
constexpr Count launches_to_forget = 16;

double fineness_of(Count groups, Duration target) { return static_cast<double>(groups) / target.count(); }

}  // namespace

bool Thinning::Trial::observe(Count groups, Duration time) {
  whole_ = {whole_.groups + groups, whole_.time + time};
  const Part slice{groups, time};
  if (slice.excess_over(group_time_) > most_expensive_slice_.excess_over(group_time_)) most_expensive_slice_ = slice;
  return stripe_bits_ < most_stripe_bits && slice.excess_over(group_time_) > target_ * gross_excess;
}

Thinning::Trial Thinning::begin(Count groups, Duration target) {
  if (fineness_of(groups, target) > fineness_ * like_fineness) {
    stripe_bits_ = most_stripe_bits;
    is_untried_ = false;
  }
  return {stripe_bits_, group_time_, target};
}

void Thinning::fail() {
  if (std::exchange(stripe_bits_, most_stripe_bits) != most_stripe_bits) back_off();
}

void Thinning::end(const Trial& trial) {
  if (trial.whole_.time <= Duration{}) return;
  group_time_ = trial.whole_.time / static_cast<double>(trial.whole_.groups);
  // Ignore a launch that has no earlier one to compare with, or that began before the number of stripes last changed.
  if (trial.group_time_ == Duration{} || trial.stripe_bits_ != stripe_bits_) return;

  const bool was_untried = std::exchange(is_untried_, false);
  if (trial.most_expensive_slice_.excess_over(group_time_) > trial.target_ * even_excess) {
    stripe_bits_ = std::min(stripe_bits_ + 1, most_stripe_bits);
    if (was_untried) back_off();
  } else if (++even_launches_ > launches_to_wait_ && stripe_bits_ != 0) {
    const double fineness = fineness_of(trial.whole_.groups, trial.target_);
    fineness_ = stripe_bits_ == most_stripe_bits ? fineness : std::min(fineness_, fineness);
    --stripe_bits_;
    is_untried_ = true;
  }
}

void Thinning::back_off() {
  const Count next_wait = std::min(launches_to_wait_ * wait_growth + 1, longest_wait);
  launches_to_wait_ = even_launches_ > next_wait + launches_to_forget ? 1 : next_wait;
  even_launches_ = 0;
  is_untried_ = false;
}

}  // namespace clslice
