#pragma once

#include <algorithm>

#include "sizing/estimator.hpp"
#include "sizing/slice_plan.hpp"
#include "sizing/wave_survey.hpp"

namespace clslice {

/// No reading counts as shorter than this, so that every cost can be divided by.
inline constexpr Duration shortest_reading = std::chrono::nanoseconds(100);

/// What a slice's time means.
enum class Timing {
  exact,
  by_host,     ///< It may include a wait for another user of the device.
  overlapped,  ///< It is the time that the slice added to the previous one, and says nothing about a group's latency.
};

/// Learns what a slice of equal parts costs: the groups of one kernel with one set of arguments, a worker's tasks, or
/// the blocks of a transfer.
class CostModel {
 public:
  CostModel(Count compute_units, Count most_groups_per_unit) : units_(compute_units), survey_(most_groups_per_unit) {}

  void observe(const SlicePlan& slice, Duration time, Timing timing = Timing::exact);

  bool is_measured() const { return estimator_.is_measured(); }

  /// Zero until a slice has been measured.
  Duration predict(Count groups) const { return estimator_.cost() * static_cast<double>(depth_of(groups)); }

  /// When to check whether the slice has ended. For a slice that was not sized to the target, this errs on the early
  /// side. Nothing is queued behind such a slice, so a late check would leave the device idle, and would inflate a
  /// reading from the host's clock.
  Duration expected_time(const SlicePlan& slice) const;

  double spread() const { return estimator_.spread(); }

  Duration group_latency() const { return latency_; }
  Count wave_groups() const { return units_ * std::max(survey_.wave_depth(), survey_.flat_depth()); }

  /// Whether even the smallest useful slice takes longer than `budget`. One slow slice does not decide it.
  bool wave_exceeds(Duration budget) const { return std::min(latency_, previous_latency_) > budget; }

  Count units() const { return units_; }
  const WaveSurvey& survey() const { return survey_; }

  /// The cost of one group on each compute unit. It includes a share of the fixed cost of a slice of measured_depth(),
  /// so it overestimates larger slices, which is the safe direction.
  const Estimator& estimator() const { return estimator_; }
  Count measured_depth() const { return depth_; }

 private:
  Count depth_of(Count groups) const { return std::max(divide_up(groups, units_), survey_.flat_depth()); }

  Count units_;
  WaveSurvey survey_;
  Estimator estimator_;
  Count depth_ = 0;
  Duration latency_{};
  Duration previous_latency_{};
};

}  // namespace clslice
