#include "sizing/loop_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clslice {
namespace {

constexpr Count least_full_depth = 8;
constexpr Count most_widening = 64;

constexpr unsigned least_empty_slices = 3;  // The second shortest of three times is sound even if one is an outlier.
constexpr double least_looping = 0.125;     // A fraction of a slice's time. The fixed cost is not known more precisely.

}  // namespace

LoopModel::LoopModel(Count compute_units, Count most_groups_per_unit, Count group_items)
    : units_(compute_units), full_depth_(std::max(most_groups_per_unit, least_full_depth)), group_items_(group_items) {}

// A partly filled wave may take as long as a full one. A small remainder is treated as noise only if a slice of this
// many groups has been timed.
Duration LoopModel::iteration_bound(const LoopSlice& slice) const {
  if (!group_cost_.is_measured()) return {};
  const double waves = group_cost_.cost() * static_cast<double>(slice.groups) * slice.running / latency_.cost();
  return latency_.cost() *
         std::max({1.0, waves, std::ceil(slice.groups <= timed_groups_ ? waves - (same_time - 1) : waves)});
}

Duration LoopModel::predict(const LoopSlice& slice) const {
  const double use = slice.left == 0 ? last_use_ : slice.should_finish() ? use_to_finish_ : use_to_suspend_;
  return fixed_cost() + iteration_bound(slice) * use * static_cast<double>(slice.iterations);
}

bool LoopModel::knows_fixed_cost() const { return empty_slices_ == least_empty_slices; }

void LoopModel::observe_empty(Duration time) {
  note_time(time);
  empty_slices_ = std::min(empty_slices_ + 1, least_empty_slices);
}

void LoopModel::note_time(Duration time) {
  auto& [shortest, second] = shortest_times_;
  second = std::min(second, std::max(shortest, time));
  shortest = std::min(shortest, time);
}

void LoopModel::note_single_iteration(Duration time) {
  single_times_[single_slices_++ % single_times_.size()] = time;
  if (single_slices_ < single_times_.size()) return;
  auto sorted = single_times_;
  std::sort(sorted.begin(), sorted.end());
  jitter_ = std::max(jitter_, sorted[sorted.size() - 2] - sorted[1]);
}

void LoopModel::observe(const LoopSlice& slice, Count suspended, Duration time, Duration target) {
  time = std::max(time, shortest_reading);
  const Duration predicted = predict(slice);
  note_time(time);
  if (slice.iterations == 1) note_single_iteration(time);
  const Duration looping = std::max(time - fixed_cost(), time * least_looping);
  const Duration iteration = looping / static_cast<double>(slice.iterations);
  learn_costs(slice, suspended, iteration);

  has_filled_device_ |= iteration > latency_.cost() * same_time * same_time;
  if (suspended != 0) proven_iterations_ = slice.iterations;
  depth_ = std::max(depth_, divide_up(slice.groups, units_));
  last_use_ = std::min(iteration / iteration_bound(slice), 1.0);
  (suspended == 0 ? use_to_finish_ : use_to_suspend_) = last_use_;

  const Count items = slice.groups * group_items_;
  const bool is_short = 2 * looping < target - fixed_cost();
  if (2 * suspended > items) widening_ = std::max<Count>(widening_ / 2, 1);
  const bool ends_long_groups = slice.resumes && slice.should_finish();
  if (is_short && 4 * suspended < items && !ends_long_groups) widening_ = std::min(widening_ * 2, most_widening);
  const bool ended_as_planned =
      slice.should_finish() ? suspended == 0 : suspended != 0 && (!is_short || slice.left != 0);
  is_steady_ = ended_as_planned && std::abs(predicted / time - 1) < same_time - 1;

  const Duration single = slice.iterations == 1 ? time : Duration{};
  slow_iteration_ = std::min(single, std::exchange(last_single_iteration_, single));
}

void LoopModel::learn_costs(const LoopSlice& slice, Count suspended, Duration iteration) {
  timed_groups_ = std::max(timed_groups_, slice.groups);
  // When a slice takes longer than its bound, it is not known which of the two costs has risen, so both are raised.
  Duration latency = iteration;
  Duration group_cost = iteration;
  if (group_cost_.is_measured()) {
    const double rise = std::max(iteration / iteration_bound(slice), 1.0);
    latency = latency_.cost() * rise;
    group_cost = group_cost_.cost() * rise;
  }
  // Where no item needs a second iteration, the groups are sized like those of an ordinary launch.
  const Count busy_items = suspended == 0 && slice.iterations == 1 ? slice.groups * group_items_ : suspended;
  if (busy_items != 0) {
    latency = std::min(latency, iteration);
    group_cost = std::min(group_cost, iteration * static_cast<double>(group_items_) / static_cast<double>(busy_items));
  }
  const double size = static_cast<double>(slice.groups) * static_cast<double>(slice.iterations);
  latency_.observe(latency, size);
  group_cost_.observe(group_cost, size);
  if (!group_cost_.is_settled()) timed_groups_ = 0;
}

}  // namespace clslice
