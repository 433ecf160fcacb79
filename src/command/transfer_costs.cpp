#include "command/transfer_costs.hpp"

#include <algorithm>

namespace clslice {

std::optional<Duration> TransferCosts::cost_of(Count bytes, Time now) {
  const std::lock_guard lock(mutex_);
  if (byte_times_.empty() || !trust_.holds_at(now)) return std::nullopt;
  return *std::max_element(byte_times_.begin(), byte_times_.end()) * static_cast<double>(bytes);
}

void TransferCosts::remember_speed(Count bytes, Duration time) {
  constexpr std::size_t recent_transfers = 8;
  const std::lock_guard lock(mutex_);
  byte_times_.push_back(time / static_cast<double>(bytes));
  if (byte_times_.size() > recent_transfers) byte_times_.pop_front();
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
