#include "sizing/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clslice {
namespace {

// An error past both of these is a change of cost, not noise.
constexpr double least_change = 0.1;
constexpr double change_spreads = 3;

constexpr double cost_gain = 0.25;
constexpr double average_gain = 0.1;         // For the mean and the spread.
constexpr double most_counted_error = 0.25;  // So that one change of speed does not widen the spread for long.

}  // namespace

void Estimator::observe(Duration cost, double size) {
  is_confirmed_ = is_measured();
  // When the size changes greatly, the fixed cost changes the cost of each unit, so that difference is not counted as
  // noise.
  const bool is_comparable = size * 2 > size_ && size < size_ * 2;
  size_ = size;
  if (!is_confirmed_) last_readings_ = {cost, cost};
  const std::optional<Duration> fall_before = std::exchange(last_fall_, std::nullopt);
  if (fall_before && cost < cost_) {
    cost_ = std::max(cost, *fall_before);
    mean_cost_ = std::min(mean_cost_, cost_);
  }
  const double error = is_confirmed_ ? std::abs(cost / cost_ - 1) : 0;
  is_settled_ = is_confirmed_ && error <= std::max(least_change, change_spreads * spread_);

  if (is_comparable && is_settled_) {
    cost_ += (cost - cost_) * cost_gain;
  } else if (cost >= cost_) {
    cost_ = cost;
  } else {
    last_fall_ = is_comparable ? (cost_ + cost) / 2 : cost;
  }

  const auto [low, high] = std::minmax(last_readings_[0], last_readings_[1]);
  const Duration median = std::clamp(cost, low, high);
  last_readings_ = {cost, last_readings_[0]};
  mean_cost_ = is_comparable ? mean_cost_ + (median - mean_cost_) * average_gain : cost_;
  if (is_comparable) spread_ += (std::min(error, most_counted_error) - spread_) * average_gain;
}

}  // namespace clslice
