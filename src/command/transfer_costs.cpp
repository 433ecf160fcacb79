#include "command/transfer_costs.hpp"

#include <algorithm>

namespace clslice {

std::optional<Duration> TransferCosts::cost_of(Count shape, Count bytes, Time now) {
  const std::lock_guard lock(mutex_);
  const auto known = byte_times_.find(shape);
  if (known == byte_times_.end() || !trust_.holds_at(now)) return std::nullopt;
  return *std::max_element(known->second.begin(), known->second.end()) * static_cast<double>(bytes);
}

void TransferCosts::remember_speed(Count shape, Count bytes, Duration time) {
  constexpr std::size_t recent_transfers = 8;
  const std::lock_guard lock(mutex_);
  std::deque<Duration>& times = byte_times_[shape];
  times.push_back(time / static_cast<double>(bytes));
  if (times.size() > recent_transfers) times.pop_front();
}

std::optional<CostModel> TransferCosts::recall(Count variant) const {
  const std::lock_guard lock(mutex_);
  return last_ && last_->first == variant ? std::optional(last_->second) : std::nullopt;
}

void TransferCosts::remember(Count variant, const CostModel& model) {
  const std::lock_guard lock(mutex_);
  last_.emplace(variant, model);
}

}  // namespace clslice
