// One reading that is far too short or too long, at any point from a cold start on, must never enlarge a slice.
#include "staircase.hpp"

namespace clslice {
namespace {

constexpr int slices_in_a_run = 70;
constexpr int settled_from = 60;

struct Freak {
  int slice = -1;
  double factor = 1;

  Duration reading(int number, Duration time) const { return number == slice ? time * factor : time; }
};

/// From 2 to about 1000.
double draw_factor() { return 2 + static_cast<double>(draw_magnitude(10'000) - 1) / 10; }

struct DrawnRun {
  std::function<std::vector<Duration>(const Freak&)> times;  ///< What its slices really take.

  // By how much a reading that is too short, or too long, may make a slice exceed the target.
  Duration slack_if_short;
  Duration slack_if_long;
};

DrawnRun draw_range_run() {
  const Staircase device = draw_staircase(12'000);
  Limits limits = four_milliseconds;
  limits.overlaps = limits.may_pair = draw(0, 1) == 1;
  // A transfer's model knows that there is no wave to find.
  const Count most_depth = device.places == 1 && draw(0, 1) == 1 ? 1 : most_places;
  const auto run = [=](const Freak& freak) {
    CostModel model(device.units, most_depth);
    std::vector<Duration> times;
    for (int i = 0; i < slices_in_a_run; ++i) {
      const SlicePlan slice = plan_slice(model, most_groups, limits);
      model.observe(slice, freak.reading(i, times.emplace_back(device.time(slice.groups))));
    }
    return times;
  };
  // A freak may hide from the survey a wave that fits twice. Slices then end in a part wave.
  const Duration part_wave = 2 * device.latency <= limits.target ? device.latency : Duration{};
  return {run, part_wave, part_wave};
}

DrawnRun draw_loop_run() {
  constexpr Count items = 64;
  Staircase iteration = draw_staircase(6000);
  iteration.latency /= static_cast<double>(draw_magnitude(1000));
  const Duration fixed_cost = std::chrono::microseconds(draw_magnitude(1000));
  const Count groups = draw_magnitude(20'000);
  const auto run = [=](const Freak& freak) {
    LoopModel model(iteration.units, most_places, items);
    const LoopWindow window(groups, groups);
    std::vector<Duration> times;
    int i = 0;
    for (; !model.knows_fixed_cost(); ++i) model.observe_empty(freak.reading(i, times.emplace_back(fixed_cost)));
    for (; i < slices_in_a_run; ++i) {
      const Count span = plan_loop_span(model, window, four_milliseconds);
      const LoopSlice slice{span, plan_iterations(model, {span}, four_milliseconds), span};
      times.push_back(fixed_cost + iteration.time(span) * static_cast<double>(slice.iterations));
      model.observe(slice, span * items, freak.reading(i, times.back()), four_milliseconds.target);
    }
    return times;
  };
  // A long reading narrows the slices. Widening them again misjudges a part wave, as it may from cold.
  return {run, {}, four_milliseconds.target / 8};
}

double longest_of(const std::vector<Duration>& times, int first = 0) {
  return std::max_element(times.begin() + first, times.end())->count();
}

// While slices are still growing, a freak may change the way there, but must add no overshoot.
void expect_no_new_overshoot(const DrawnRun& run) {
  const Freak freak{static_cast<int>(draw_magnitude(settled_from)) - 1,
                    draw(0, 2) == 0 ? draw_factor() : 1 / draw_factor()};
  const Duration slack = freak.factor > 1 ? run.slack_if_long : run.slack_if_short;
  const double allowed = std::max(longest_of(run.times({})), (four_milliseconds.target + slack).count());
  EXPECT_LE(longest_of(run.times(freak)), allowed * 1.001) << "slice " << freak.slice << " times " << freak.factor;
}

void expect_no_longer_slice(const DrawnRun& run, Duration or_than = {}) {
  const Freak freak{settled_from, 1 / draw_factor()};
  const double allowed = std::max(longest_of(run.times({}), settled_from), or_than.count());
  EXPECT_LE(longest_of(run.times(freak), settled_from), allowed * 1.001) << "times " << freak.factor;
}

TEST(Freak, AddsNoOvershootToARange) {
  for_all(5000, [] { expect_no_new_overshoot(draw_range_run()); });
}

TEST(Freak, AddsNoOvershootToALoop) {
  for_all(5000, [] { expect_no_new_overshoot(draw_loop_run()); });
}

TEST(Freak, LengthensNoSliceOfASettledRange) {
  for_all(2000, [] { expect_no_longer_slice(draw_range_run()); });
}

// A loop's costs are upper bounds, and one that was loose may tighten sooner for the freak.
TEST(Freak, TakesNoSliceOfASettledLoopPastTheTarget) {
  for_all(2000, [] { expect_no_longer_slice(draw_loop_run(), four_milliseconds.target); });
}

}  // namespace
}  // namespace clslice
