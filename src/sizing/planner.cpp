#include "sizing/planner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace clslice {
namespace {

constexpr Count most_growth = 4;

// Slices aim below the target by this fraction, plus a multiple of the spread of recent readings.
constexpr double least_margin = 0.05;
constexpr double margin_spreads = 2.5;
constexpr double most_margin = 0.5;

// The smallest paired slice, as a fraction of a wave. With smaller slices, two in flight would not keep the device full
// until the third starts.
constexpr double least_paired = 0.75;

// In a slice of this many waves, one partly filled wave costs little.
constexpr Count least_waves_to_round = 32;

// The next slice of a suspended launch waits for the report of this one, which others must wait for too.
constexpr double least_loop_margin = 0.1;

constexpr double jitters_in_slice = 3;

// With fewer iterations than this in a slice, saving and loading the state would take too much of its time.
constexpr double least_worthwhile_iterations = 16;

// If iterations are too long for that many, the number of groups still doubles for as long as doubling adds no time.
constexpr double widest_in_latencies = 2.5;

double margin_for(const Estimator& estimator) {
  return std::min(least_margin + margin_spreads * estimator.spread(), most_margin);
}

// A first reading may be an outlier, so slices do not grow until it is confirmed.
Count growth_for(const Estimator& estimator) { return estimator.is_confirmed() ? most_growth : 1; }

// The time that a slice should aim for. Short overlapped slices have very uneven times. A margin for that unevenness
// would shorten them until two in flight no longer filled the device, so they aim at least for the work that is queued
// ahead in any case.
Duration aim_for(const CostModel& model, const Limits& limits) {
  const Duration aim = limits.target * (1 - margin_for(model.estimator()));
  if (!limits.overlaps || limits.is_cut_short) return aim;
  return std::clamp(limits.queued_ahead, aim, limits.target * (1 - least_margin));
}

// Plans an overlapped slice where only one wave fits the target. Such slices have such uneven times that the usual
// margin would cut into the wave, and leave the device partly idle. Running one wave after another still drains the
// device each time. Two slices of a little under a wave, both in flight, avoid that.
std::optional<SlicePlan> plan_long_wave(const CostModel& model, const Limits& limits) {
  const Count wave = model.survey().wave_depth();
  const auto half = static_cast<Count>(limits.target / 2 / model.estimator().mean_cost());
  const bool is_paired = limits.may_pair && half < wave && half >= model.survey().flat_depth() &&
                         static_cast<double>(half) >= least_paired * static_cast<double>(wave);
  const SlicePlan slice{model.units() * (is_paired ? half : wave), SlicePlan::Purpose::steady, is_paired};
  return model.predict(slice.groups) <= limits.target * (1 - least_margin) ? std::optional(slice) : std::nullopt;
}

SlicePlan plan_by_cost(const CostModel& model, Duration aim, const Limits& limits) {
  using Purpose = SlicePlan::Purpose;
  const Count wave = model.survey().wave_depth();
  const double cap = static_cast<double>(model.measured_depth()) * static_cast<double>(growth_for(model.estimator()));
  const double affordable = aim / model.estimator().cost();
  auto depth = static_cast<Count>(std::min(affordable, cap));
  if (depth > wave) depth -= depth % wave;

  SlicePlan slice{model.units() * std::max(depth, model.survey().flat_depth()), Purpose::steady};
  if (limits.is_cut_short) {
    slice.purpose = Purpose::leftover;
  } else if (limits.overlaps && wave > 1 && depth <= wave && affordable <= cap) {
    slice = plan_long_wave(model, limits).value_or(slice);
  }
  // The same holds after a large fall in cost that is not yet confirmed: the slice may end long before its prediction.
  if (aim / model.estimator().lowest_cost() > cap) slice.purpose = Purpose::growth;
  return slice;
}

// Whether a rectangular slice of this depth exists. A survey that asked for an impossible depth would keep asking for
// ever.
bool has_box_of(Count depth, const CostModel& model, const Limits& limits) {
  Count groups = depth * model.units();
  if (groups > limits.row_groups)
    groups -= groups % (groups > limits.plane_groups ? limits.plane_groups : limits.row_groups);
  return divide_up(groups, model.units()) == depth;
}

// The depth of the next survey slice, if one is needed. Even if one group exceeds the aim, the survey still looks for
// the largest depth that takes no longer, but it never risks exceeding the ceiling.
std::optional<Count> plan_survey(const CostModel& model, Duration aim, const Limits& limits) {
  const WaveSurvey& survey = model.survey();
  if (!survey.has_begun()) return 1;
  const Duration latency = survey.latency();
  const Duration longest = std::max(aim, latency * same_time);
  // If two waves were mistaken for one, the next slice would hold four, so a doubtful reading is repeated. With short
  // waves such a mistake costs little.
  const std::optional<WaveSurvey::Doubt>& doubt = survey.doubt();
  if (doubt && 4 * doubt->scale > limits.target && doubt->time <= longest) return doubt->depth;

  const std::optional<WaveSurvey::Step> step = survey.next_step();
  if (step && step->expected <= longest && step->at_worst <= limits.ceiling && has_box_of(step->depth, model, limits)) {
    return step->depth;
  }
  const bool needs_check = !model.estimator().is_confirmed() || (2 * latency > limits.target && survey.doubts_speed());
  return needs_check ? std::optional<Count>(1) : std::nullopt;
}

// The time available for a slice's iterations. If the fixed cost alone nearly fills the target, the target is exceeded,
// because slices of one iteration would practically never finish the launch. The allowance for jitter keeps noise in
// the fixed cost from being mistaken for the cost of an iteration.
Duration looping_time(const LoopModel& model, const Limits& limits) {
  const Duration aim = limits.target * (1 - std::max(margin_for(model.group_cost()), least_loop_margin));
  return 2 * model.fixed_cost() < aim ? aim - model.fixed_cost()
                                      : model.fixed_cost() + jitters_in_slice * model.jitter();
}

Count power_of_two_within(double limit) { return limit < 2 ? 1 : Count{1} << static_cast<unsigned>(std::log2(limit)); }

// A depth that is a power of two is a whole number of waves on most devices. It needs no survey, which loops of varying
// length would mislead.
Count plan_loop_depth(const LoopModel& model, const Limits& limits) {
  if (!model.group_cost().is_measured()) return 1;
  const Duration aim = looping_time(model, limits);
  const Duration latency = model.latency().cost();
  const Duration doubled = latency * widest_in_latencies;
  // A slice may exceed the aim only to find out whether the device is full. That takes a wider slice, and a known
  // latency to compare it with.
  const bool may_probe = !model.has_filled_device() && model.latency().is_settled() && doubled <= limits.ceiling;
  const Duration iteration =
      std::max(aim / least_worthwhile_iterations, doubled <= aim || may_probe ? doubled : latency * same_time);
  const double affordable = iteration / model.group_cost().cost() / static_cast<double>(model.units());
  const Count cap = std::min(model.measured_depth() * growth_for(model.group_cost()), model.useful_depth());
  return power_of_two_within(std::min(affordable, static_cast<double>(cap)));
}

}  // namespace

SlicePlan plan_slice(const CostModel& model, Count remaining, const Limits& limits) {
  using Purpose = SlicePlan::Purpose;
  const Count most = std::min(remaining, limits.max_groups);
  SlicePlan slice{model.units(), Purpose::survey};
  if (model.is_measured()) {
    const Duration aim = aim_for(model, limits);
    slice = plan_by_cost(model, aim, limits);
    if (slice.groups < most && !limits.is_cut_short) {
      if (const auto depth = plan_survey(model, aim, limits)) slice = {model.units() * *depth, Purpose::survey};
    }
  }
  return slice.groups <= most ? slice : SlicePlan{most, Purpose::leftover};
}

SlicePlan plan_sampled_slice(const CostModel& model, Count remaining, const Limits& limits,
                             const Thinning::Trial& trial, Sampling sampling) {
  SlicePlan slice = plan_slice(model, remaining, limits);
  if (slice.purpose == SlicePlan::Purpose::survey) return slice;

  // With few stripes, the last slice may have held only cheap groups, so the mean cost of the whole range limits the
  // size too.
  const Count wave = model.wave_groups();
  if (trial.group_time() > Duration{}) {
    const double affordable = std::min(limits.target / trial.group_time(), static_cast<double>(most_groups));
    const Count most = std::max<Count>(static_cast<Count>(affordable) / wave, 1) * wave;
    if (slice.groups > most) slice = {most, SlicePlan::Purpose::steady};
  }
  // Slices that visit every stripe equally often keep neighbouring groups together.
  const Count round = sampling.is_on() ? sampling.round_groups() : 1;
  if (slice.groups >= std::max(2 * round, least_waves_to_round * wave) && slice.groups < remaining) {
    slice.groups -= slice.groups % round;
  }
  return slice;
}

Count plan_loop_span(const LoopModel& model, const LoopWindow& window, const Limits& limits) {
  Count depth = plan_loop_depth(model, limits);
  // Half of the slots stay free for a slice that is queued behind this one.
  const Count half_of_slots = window.slots() / 2 / model.units();
  if (window.is_short_of_slots()) depth = std::min(depth, power_of_two_within(static_cast<double>(half_of_slots)));
  return std::min(window.span_with(model.units() * depth), limits.max_groups);
}

Count plan_iterations(const LoopModel& model, const LoopSlice& slice, const Limits& limits) {
  if (model.proven_iterations() == 0) return 1;
  const Count cap = std::min(model.proven_iterations() * growth_for(model.group_cost()), LoopModel::most_iterations);
  const double affordable = looping_time(model, limits) / model.iteration_bound(slice);
  const auto most = static_cast<Count>(std::clamp(affordable, 1.0, static_cast<double>(cap)));
  // Equal parts end each run of groups at the same point of its last slice, whose time can then be predicted.
  return slice.left == 0 ? most : divide_up(slice.left, divide_up(slice.left, most));
}

}  // namespace clslice
