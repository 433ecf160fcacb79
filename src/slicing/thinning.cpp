#include "slicing/thinning.hpp"

#include <algorithm>
#include <utility>

namespace clslice {
namespace {

// Of the target: by how much a slice of an even launch may outlast the mean of its groups.
constexpr double even_excess = 0.25;

constexpr unsigned longest_wait = 1000;

}  // namespace

Count Thinning::Trial::most_groups(Duration target) const {
  if (stripe_bits_ == most_stripe_bits) return clslice::most_groups;
  return static_cast<Count>(std::min(target / group_time_, static_cast<double>(clslice::most_groups)));
}

void Thinning::Trial::observe(Count groups, Duration time) {
  whole_ = {whole_.groups + groups, whole_.time + time};
  if (const Part slice{groups, time}; slice.excess_over(group_time_) > dearest_slice_.excess_over(group_time_))
    dearest_slice_ = slice;
}

void Thinning::end(const Trial& trial, Duration target) {
  if (trial.whole_.time <= Duration{}) return;
  group_time_ = trial.whole_.time / static_cast<double>(trial.whole_.groups);
  if (trial.group_time_ == Duration{}) return;

  const double targets_over = trial.dearest_slice_.excess_over(group_time_) / target;
  if (targets_over > even_excess) {
    thicken(trial.stripe_bits_, targets_over);
  } else if (trial.stripe_bits_ == stripe_bits_) {  // Else it began before the last change.
    thin();
  }
}

void Thinning::thin() {
  if (stripe_bits_ == failed_bits_) last_wait_ = launches_to_wait_ = 0;
  const bool must_wait = stripe_bits_ == failed_bits_ + 1 && launches_to_wait_ != 0;
  if (must_wait) --launches_to_wait_;
  is_untried_ = !must_wait && stripe_bits_ != 0;
  if (is_untried_) --stripe_bits_;
}

void Thinning::thicken(unsigned failed_bits, double targets_over) {
  if (std::exchange(is_untried_, false) && failed_bits == stripe_bits_) {
    failed_bits_ = failed_bits;
    launches_to_wait_ = last_wait_ = std::min(4 * last_wait_ + 1, longest_wait);
  }
  const auto doublings = 1 + static_cast<unsigned>(std::min<double>(targets_over, most_stripe_bits));
  stripe_bits_ = std::clamp(failed_bits + doublings, stripe_bits_, most_stripe_bits);
}

}  // namespace clslice
