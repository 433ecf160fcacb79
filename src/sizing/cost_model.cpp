#include "sizing/cost_model.hpp"

namespace clslice {

Duration CostModel::expected_time(const SlicePlan& slice) const {
  if (slice.is_sized()) return predict(slice.groups);
  if (slice.purpose == SlicePlan::Purpose::survey) return latency_;
  return estimator_.lowest_cost() * static_cast<double>(depth_of(slice.groups));
}

void CostModel::observe(const SlicePlan& slice, Duration time, Timing timing) {
  time = std::max(time, shortest_reading);
  const bool is_wasteful = slice.purpose == SlicePlan::Purpose::survey &&
                           !survey_.observe(divide_up(slice.groups, units_), time, timing != Timing::by_host);

  const Count depth = depth_of(slice.groups);
  const bool is_smallest = depth == survey_.flat_depth();
  if (timing != Timing::overlapped || !is_measured()) {
    previous_latency_ = latency_;
    latency_ = is_smallest || !is_measured() ? time : std::min(latency_, time);
  }

  // A small leftover slice is mostly fixed cost and a partly filled wave, so it is ignored unless it takes longer than
  // a slice of the usual size.
  const bool is_scrap = slice.purpose == SlicePlan::Purpose::leftover && depth < depth_ &&
                        time < estimator_.cost() * static_cast<double>(depth_);
  // A slice whose depth proved wasteful overstates the cost. It is used only to confirm the first reading.
  if ((is_wasteful && estimator_.is_confirmed()) || is_scrap) return;
  depth_ = depth;
  estimator_.observe(time / static_cast<double>(depth), static_cast<double>(depth));
}

}  // namespace clslice
