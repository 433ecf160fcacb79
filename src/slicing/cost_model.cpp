#include "slicing/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

constexpr Count most_growth = 4;

// Where slices overlap, a wave that fits the aim so many times is not worth the turns of a survey.
constexpr double short_waves = 12;

// Of a wave. Two smaller slices would leave the device part idle between the end of one and the start of the third.
constexpr double least_paired = 0.75;

// The aim lies under the target by this much, plus some multiples of the spread.
constexpr double least_margin = 0.05;
constexpr double margin_spreads = 2.5;
constexpr double most_margin = 0.5;

// An error past both of these is a change of cost, not noise.
constexpr double least_change = 0.1;
constexpr double change_spreads = 3;

constexpr double cost_gain = 0.25;
constexpr double mean_gain = 0.1;
constexpr double spread_gain = 0.1;
constexpr double most_counted_error = 0.25;  // So that one step in speed does not widen the margin for long.

}  // namespace

SlicePlan SlicePlan::resized(Count real_groups) const {
  // One that was only trimmed to whole rows is no leftover, or the model would never learn of a fall in cost.
  const bool is_much_the_same = purpose != Purpose::survey && real_groups < groups && 2 * real_groups > groups;
  if (real_groups == groups || is_much_the_same) return {real_groups, purpose, is_paired};
  return {real_groups, Purpose::leftover};
}

// Short slices that overlap end unevenly. A margin for that would shorten them until they were all tail, and two in
// flight no longer filled the device.
Duration CostModel::aim_within(const Limits& limits) const {
  const Duration aim = limits.target * (1 - std::min(least_margin + margin_spreads * spread_, most_margin));
  return limits.overlaps && !limits.is_cut_short ? std::clamp(limits.lead, aim, limits.target * (1 - least_margin))
                                                 : aim;
}

SlicePlan CostModel::plan(Count remaining, const Limits& limits) const {
  using Purpose = SlicePlan::Purpose;
  const Duration aim = aim_within(limits);

  SlicePlan slice{units_, Purpose::growth};
  if (is_measured()) {
    const auto cap = static_cast<double>(layers_ * most_growth);
    const double affordable = aim / layer_time_;
    auto layers = static_cast<Count>(std::min(affordable, cap));
    if (layers > survey_.wave_layers()) layers -= layers % survey_.wave_layers();
    slice = {units_ * std::max(layers, survey_.flat_layers()), affordable > cap ? Purpose::growth : Purpose::steady};
    const bool has_long_wave = survey_.wave_layers() > 1 && layers <= survey_.wave_layers();
    if (has_long_wave && slice.purpose == Purpose::steady && limits.overlaps && !limits.is_cut_short)
      slice = plan_long_wave(limits).value_or(slice);
  }
  if (limits.is_cut_short && is_measured()) {
    if (slice.purpose == Purpose::steady) slice.purpose = Purpose::leftover;
  } else if (!is_measured() || (slice.groups < remaining && !(limits.overlaps && latency_ * short_waves < aim))) {
    if (const auto layers = survey_.next(aim, limits.ceiling)) slice = {units_ * *layers, Purpose::survey};
  }
  return slice.groups <= remaining ? slice : SlicePlan{remaining, Purpose::leftover};
}

// Overlapped slices of about a wave end so unevenly that the margin for the spread would cut into the wave, and idle
// the device. One wave after another still drains it each time, which a pair of slices in flight does not.
std::optional<SlicePlan> CostModel::plan_long_wave(const Limits& limits) const {
  const Count wave = survey_.wave_layers();
  const auto half = static_cast<Count>(limits.target / 2 / mean_layer_time_);
  const bool is_paired = limits.may_pair && half < wave && half >= survey_.flat_layers() &&
                         static_cast<double>(half) >= least_paired * static_cast<double>(wave);
  const SlicePlan slice{units_ * (is_paired ? half : wave), SlicePlan::Purpose::steady, is_paired};
  return predict(slice.groups) <= limits.target * (1 - least_margin) ? std::optional(slice) : std::nullopt;
}

void CostModel::observe(const SlicePlan& slice, Duration time, Timing timing) {
  time = std::max<Duration>(time, std::chrono::nanoseconds(100));
  const bool is_wasteful = slice.purpose == SlicePlan::Purpose::survey &&
                           !survey_.observe(slice.groups / units_, time, timing != Timing::by_host);

  const Count layers = layers_in(slice.groups);
  const bool is_smallest = layers == survey_.flat_layers();
  if (timing != Timing::overlapped || !is_measured()) {
    previous_latency_ = latency_;
    latency_ = is_smallest || !is_measured() ? time : std::min(latency_, time);
  }

  // A small leftover is mostly fixed cost and part wave, and an overlapped one ends on a device that is emptying.
  // Either matters only if it shows that the cost has risen.
  const bool is_scrap = slice.purpose == SlicePlan::Purpose::leftover &&
                        (layers < layers_ || timing == Timing::overlapped) &&
                        time < layer_time_ * static_cast<double>(std::max(layers, layers_));
  if (!is_wasteful && !is_scrap) learn_cost(layers, time);
}

void CostModel::learn_cost(Count layers, Duration time) {
  const Duration measured = time / static_cast<double>(layers);
  // Across a large change of size the fixed cost shifts the time per layer, so the difference is not an error.
  const bool is_comparable = layers * 2 > layers_ && layers < layers_ * 2;
  layers_ = layers;
  if (!is_comparable) {
    layer_time_ = mean_layer_time_ = measured;
    return;
  }
  mean_layer_time_ += (measured - mean_layer_time_) * mean_gain;

  const double error = measured / layer_time_ - 1;
  const bool has_changed = std::abs(error) > std::max(least_change, change_spreads * spread_);
  // A rise is believed at once. A fall is met halfway, since believing a fluke would overshoot.
  const double gain = !has_changed ? cost_gain : error > 0 ? 1 : 0.5;
  layer_time_ += (measured - layer_time_) * gain;
  spread_ += (std::min(std::abs(error), most_counted_error) - spread_) * spread_gain;
}

bool CostModel::wave_exceeds(Duration budget) const { return std::min(latency_, previous_latency_) > budget; }

}  // namespace clslice
