#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "command/trust.hpp"
#include "sizing/cost_model.hpp"

namespace clslice {

/// What one kind of transfer has recently cost on a device. Thread-safe.
///
/// The speed of host memory depends on whether it is pinned and has been touched, which cannot be queried. So the
/// slowest recent transfer of the same shape decides what counts as short, and only a plain fill or copy of the
/// device's own memory starts from the model of an earlier one.
class TransferCosts {
 public:
  /// How long `bytes` should take. Empty if that is not known, or is due to be timed again.
  std::optional<Duration> cost_of(Count shape, Count bytes, Time now);
  void remember_speed(Count shape, Count bytes, Duration time);

  /// `variant` is equal for transfers of equal speed.
  std::optional<CostModel> recall(Count variant) const;
  void remember(Count variant, const CostModel& model);

 private:
  mutable std::mutex mutex_;                          // A leaf, which guards the rest.
  std::map<Count, std::deque<Duration>> byte_times_;  // By shape.
  Trust trust_;
  std::optional<std::pair<Count, CostModel>> last_;
};

}  // namespace clslice
