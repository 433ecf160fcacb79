#include "slicing/loop_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clslice {
namespace {

constexpr double loop_aim = 0.9;  // Of the target.
constexpr Count loop_growth = 4;
constexpr Count least_full_layers = 8;
constexpr Count most_widening = 64;

// With fewer iterations than this in a slice, saving and loading the state would weigh too much.
constexpr double least_worthwhile_iterations = 16;

// Where iterations are too long for that, the width still doubles for as long as doubling costs no time.
constexpr double widest_in_latencies = 2.5;

constexpr double same_time = 1.2;  // Times within this ratio may differ by noise alone.

constexpr double least_looping = 0.125;  // Of a slice's time: the fixed cost is known no better.
constexpr double fall_gain = 0.25;
constexpr double steady_error = 0.2;

Count power_of_two_within(double limit) { return limit < 2 ? 1 : Count{1} << static_cast<unsigned>(std::log2(limit)); }

}  // namespace

LoopModel::LoopModel(Count compute_units, Count most_groups_per_unit, Count group_items)
    : units_(compute_units),
      full_layers_(std::max(most_groups_per_unit, least_full_layers)),
      group_items_(group_items) {}

// A power of two of layers is whole waves on most devices, and needs no survey, which loops of varying length would
// fool.
Count LoopModel::plan_groups(const Limits& limits) const {
  if (layers_ == 0) return units_;
  const Duration aim = room(limits);
  const Duration doubled = latency_ * widest_in_latencies;
  const bool may_double = doubled <= aim || (!has_filled_device_ && doubled <= limits.ceiling);
  const Duration iteration = std::max(aim / least_worthwhile_iterations, may_double ? doubled : latency_ * same_time);
  const auto cap = static_cast<double>(std::min(layers_ * loop_growth, full_layers_ * widening_));
  return units_ * power_of_two_within(std::min(iteration / group_cost_ / static_cast<double>(units_), cap));
}

Count LoopModel::plan_iterations(const LoopSlice& slice, const Limits& limits) const {
  if (proven_iterations_ == 0) return 1;
  const auto cap = static_cast<double>(std::min(proven_iterations_ * loop_growth, most_iterations));
  return static_cast<Count>(std::clamp(room(limits) / bound({slice.groups, 1, slice.end}), 1.0, cap));
}

// Where the fixed cost alone nearly fills the target, slices of one iteration would never finish the launch.
Duration LoopModel::room(const Limits& limits) const {
  return std::max(limits.target * loop_aim - fixed_cost_, fixed_cost_);
}

// A part wave may take as long as a whole one.
Duration LoopModel::iteration_bound(Count groups) const {
  const double waves = group_cost_ * static_cast<double>(groups) / latency_;
  return latency_ * std::max({1.0, waves, std::ceil(waves - (same_time - 1))});
}

Duration LoopModel::bound(const LoopSlice& slice) const {
  const Duration any = iteration_bound(slice.groups);
  return (slice.end <= survivors_end_ ? std::min(any, survivors_cost_) : any) * static_cast<double>(slice.iterations);
}

Duration LoopModel::predict(const LoopSlice& slice) const {
  return fixed_cost_ +
         std::min(bound(slice), iteration_bound(slice.groups) * use_ * static_cast<double>(slice.iterations));
}

void LoopModel::observe(const LoopSlice& slice, Count suspended, Duration time, const Limits& limits) {
  time = std::max<Duration>(time, std::chrono::nanoseconds(100));
  const Duration predicted = predict(slice);
  fixed_cost_ = std::min(fixed_cost_, time);
  const Duration looping = std::max(time - fixed_cost_, time * least_looping);
  const Duration iteration = looping / static_cast<double>(slice.iterations);
  const bool is_first = layers_ == 0;
  const bool is_short = looping < room(limits) / 2;
  if (is_first) latency_ = group_cost_ = iteration;

  // A rise is believed at once. So is a fall while slices are short, since the cap on growth then guards them,
  // and one too large for noise, as when a wider slice takes no longer.
  const auto lower = [&](Duration& cost, Duration measured) {
    if (measured < cost)
      cost += (measured - cost) * (is_short || is_first || measured * same_time * same_time < cost ? 1 : fall_gain);
  };
  if (const double rise = iteration / iteration_bound(slice.groups); rise > 1) {
    latency_ *= rise;
    group_cost_ *= rise;
  }
  // Where no item needs a second iteration, the groups are sized like those of an ordinary launch.
  const Count items = slice.groups * group_items_;
  if (const Count busy_items = suspended == 0 && slice.iterations == 1 ? items : suspended; busy_items != 0) {
    lower(latency_, iteration);
    lower(group_cost_, iteration * static_cast<double>(group_items_) / static_cast<double>(busy_items));
  }
  has_filled_device_ |= iteration > latency_ * same_time * same_time;
  if (slice.end > survivors_end_ || iteration > survivors_cost_) survivors_cost_ = iteration;
  lower(survivors_cost_, iteration);
  survivors_end_ = suspended != 0 ? slice.end : 0;
  if (suspended != 0) proven_iterations_ = std::max(proven_iterations_, slice.iterations);

  const bool mostly_goes_on = 2 * suspended > items;
  if (mostly_goes_on) widening_ = std::max<Count>(widening_ / 2, 1);
  if (is_short && 4 * suspended < items) widening_ = std::min(widening_ * 2, most_widening);
  layers_ = std::max(layers_, divide_up(slice.groups, units_));
  use_ = std::min(iteration / iteration_bound(slice.groups), 1.0);
  is_steady_ = suspended != 0 && !is_short && std::abs(predicted / time - 1) < steady_error;

  const Duration single = slice.iterations == 1 ? time : Duration{};
  slow_iteration_ = std::min(single, std::exchange(last_single_iteration_, single));
}

void LoopModel::restart() {
  survivors_end_ = 0;
  is_steady_ = false;
}

}  // namespace clslice
