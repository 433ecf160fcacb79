// The planner, the cost model, its wave survey and the memory of costs, against a device given by a formula.
#include <cmath>

#include "sizing/cost_memory.hpp"
#include "staircase.hpp"

namespace clslice {
namespace {

TEST(CostModel, StartsWithOneGroupPerUnit) {
  const CostModel model = Staircase{}.cold_model();
  EXPECT_FALSE(model.is_measured());
  EXPECT_EQ(plan_slice(model, 1000, four_milliseconds).groups, 4U);
  EXPECT_EQ(plan_slice(model, 3, four_milliseconds).groups, 3U);
}

TEST(CostModel, HoldsTheTargetFromColdGrowsGentlyAndFillsIt) {
  for_all(500, [] {
    const Staircase device = draw_staircase();
    CostModel model = device.cold_model();
    const std::vector<Count> sizes = device.teach(model, 60);
    Count largest = device.units;
    for (const Count groups : sizes) {
      ASSERT_LE(device.time(groups).count(), 4.001) << groups << " groups";
      ASSERT_LE(groups, 4 * largest);
      largest = std::max(largest, groups);
    }
    EXPECT_GE(device.time(sizes.back()).count(), 1.8);
  });
}

TEST(CostModel, WastesLittleOnPartWaves) {
  for_all(500, [] {
    const Staircase device = draw_staircase();
    CostModel model = device.cold_model();
    const Count groups = device.teach(model, 60).back();
    const Count wave = device.units * device.places;
    const Duration ideal = device.time(wave) * static_cast<double>(groups) / static_cast<double>(wave);
    EXPECT_LE(device.time(groups) / ideal, 1.06) << groups << " groups";
  });
}

TEST(CostModel, NeverPlansNothingOrMoreThanRemains) {
  for_all(200, [] {
    CostModel model(draw_magnitude(132), draw_magnitude(most_places));
    for (int i = 0; i < 20; ++i) {
      const Count remaining = draw_magnitude(most_groups);
      const SlicePlan slice = plan_slice(model, remaining, {std::chrono::microseconds(draw_magnitude(60'000'000))});
      ASSERT_GE(slice.groups, 1U);
      ASSERT_LE(slice.groups, remaining);
      model.observe(slice, std::chrono::nanoseconds(draw_magnitude(Count{1} << 36U) - 1));
    }
  });
}

// As CLBlast's SGEMM on an H100, where overlapped slices end unevenly.
TEST(CostModel, AWaveThatFitsOnceIsKeptThroughNoiseOrSharedByAPair) {
  const Staircase device{132, 5, 2, Duration(0.85)};
  for (const bool may_pair : {false, true}) {
    Limits limits{Duration(3.75), Duration::max(), true};
    limits.may_pair = may_pair;
    CostModel model = device.cold_model();
    device.teach(model, 20, limits);
    for (int i = 0; i < 100; ++i) {
      const SlicePlan slice = plan_slice(model, most_groups, limits);
      ASSERT_EQ(slice.groups, may_pair ? 4 * 132U : 5 * 132U) << "slice " << i;
      ASSERT_EQ(slice.is_paired, may_pair);
      model.observe(slice, device.time(slice.groups) * (i % 2 == 0 ? 1.3 : 0.7));
    }
    const Staircase slow{132, 5, 2, Duration(1.6)};
    EXPECT_LE(slow.time(slow.teach(model, 2, limits).back()).count(), 3.75);
  }
}

TEST(CostModel, ShrinksAtOnceAndGrowsBack) {
  const Staircase fast{4, 4, 4, Duration(0.2)};
  const Staircase slow{4, 4, 4, Duration(1)};
  CostModel model = fast.warm_model();
  EXPECT_LE(slow.time(slow.teach(model, 2).back()).count(), 4);
  EXPECT_GE(fast.time(fast.teach(model, 20).back()).count(), 3);
}

TEST(CostModel, AimsLowerWhereTimesScatter) {
  const Staircase device{4, 4, 4, Duration(0.05)};
  CostModel calm = device.warm_model();
  CostModel noisy = calm;
  for (int i = 0; i < 40; ++i) {
    const SlicePlan slice = plan_slice(noisy, most_groups, four_milliseconds);
    noisy.observe(slice, device.time(slice.groups) * (i % 2 == 0 ? 0.9 : 1.1));
  }
  EXPECT_GT(noisy.spread(), 2 * calm.spread());
  EXPECT_LT(device.time(plan_slice(noisy, most_groups, four_milliseconds).groups).count(), 4 / 1.1);
}

TEST(CostModel, UnevenEndsDoNotShrinkOverlappedSlicesToTheirTails) {
  const auto aim_after_jitter = [](Duration queued_ahead) {
    const Staircase device{4, 1, 1, Duration(0.01)};
    Limits limits{Duration(1), Duration::max(), true};
    limits.queued_ahead = queued_ahead;
    CostModel model(device.units, 1);
    device.teach(model, 20, limits);
    for (int i = 0; i < 60; ++i) {
      const SlicePlan slice = plan_slice(model, most_groups, limits);
      model.observe(slice, device.time(slice.groups) * (i % 2 == 0 ? 0.8 : 1.2), Timing::overlapped);
    }
    return model.predict(plan_slice(model, most_groups, limits).groups).count();
  };
  EXPECT_LT(aim_after_jitter({}), 0.6);
  EXPECT_GT(aim_after_jitter(Duration(0.9)), 0.85);
}

TEST(CostModel, WhatAnOverlappedSliceAddsIsNoLatency) {
  CostModel model = Staircase{}.warm_model();
  model.observe(plan_slice(model, most_groups, four_milliseconds), Duration(0.01), Timing::overlapped);
  EXPECT_DOUBLE_EQ(model.group_latency().count(), 0.5);
}

TEST(CostModel, AnOverlappedLastSliceShowsOnlyARise) {
  const Staircase device{4, 4, 4, Duration(0.05)};
  CostModel model = device.warm_model();
  const SlicePlan last{plan_slice(model, most_groups, four_milliseconds).groups, SlicePlan::Purpose::leftover};
  const Duration before = model.predict(last.groups);
  model.observe(last, before / 2, Timing::overlapped);
  EXPECT_DOUBLE_EQ(model.predict(last.groups).count(), before.count());
  model.observe(last, before * 2, Timing::overlapped);
  EXPECT_NEAR(model.predict(last.groups) / before, 2, 0.01);
}

TEST(CostModel, ASmallLeftoverDoesNotSpoilIt) {
  const Staircase device{4, 4, 4, Duration(0.05)};
  CostModel model = device.warm_model();
  const Count before = plan_slice(model, most_groups, four_milliseconds).groups;
  model.observe(plan_slice(model, 3, four_milliseconds), Duration(0.3));
  EXPECT_EQ(plan_slice(model, most_groups, four_milliseconds).groups, before);
}

TEST(CostModel, KeepsAWholeWaveThatExceedsTheTarget) {
  const Staircase device{4, 4, 4, Duration(10)};
  CostModel model = device.cold_model();
  device.teach(model, 1);
  EXPECT_FALSE(model.wave_exceeds(Duration(4))) << "one slow slice does not decide it";
  EXPECT_EQ(device.teach(model, 20).back(), 16U);
  EXPECT_TRUE(model.wave_exceeds(Duration(4)));
  EXPECT_FALSE(model.wave_exceeds(Duration(11)));
  EXPECT_EQ(model.group_latency(), Duration(10));
}

/// The survey once the planner has done with it. `time` takes a depth and the number of the slice.
WaveSurvey surveyed(const std::function<Duration(Count, int)>& time, Timing timing = Timing::exact) {
  CostModel model(1, most_places);
  for (int i = 0; i < 30; ++i) {
    const SlicePlan slice = plan_slice(model, most_groups, four_milliseconds);
    if (slice.purpose != SlicePlan::Purpose::survey) return model.survey();
    model.observe(slice, time(slice.groups, i), timing);
  }
  ADD_FAILURE() << "the survey does not end";
  return model.survey();
}

TEST(WaveSurvey, FindsTheWaveAndItsFlatPart) {
  for (const Staircase& device : {Staircase{1, 6, 6}, Staircase{1, 6, 2}, Staircase{1, 1, 1}, Staircase{1, 32, 32}}) {
    const WaveSurvey survey = surveyed([&](Count depth, int) { return device.time(depth); });
    EXPECT_EQ(survey.wave_depth(), device.places);
    EXPECT_EQ(survey.flat_depth(), device.lanes);
  }
}

TEST(WaveSurvey, OneSlowSliceIsNotAJump) {
  const Staircase device{1, 6, 2};
  bool is_disturbed = false;
  const WaveSurvey survey = surveyed([&](Count depth, int) {
    const bool is_slow = depth == 3 && !std::exchange(is_disturbed, true);
    return device.time(depth) * (is_slow ? 1.5 : 1);
  });
  EXPECT_TRUE(is_disturbed);
  EXPECT_EQ(survey.wave_depth(), 6U);
}

TEST(WaveSurvey, AChangeOfSpeedAtAnyPointDoesNotMisleadIt) {
  const Staircase device{1, 4, 4, Duration(8)};
  for (const double factor : {1.0 / 3, 0.5, 2.0, 3.0}) {
    for (int change = 1; change <= 9; ++change) {
      const WaveSurvey survey =
          surveyed([&](Count depth, int i) { return device.time(depth) * (i < change ? 1 : factor); });
      EXPECT_EQ(survey.flat_depth(), 4U) << "times " << factor << " from slice " << change;
    }
  }
}

TEST(WaveSurvey, OneShortReadingDoesNotMisleadItAboutALongWave) {
  const Staircase device{1, 4, 4, Duration(1.5)};
  for (const double factor : {0.4, 0.1}) {
    for (int freak = 0; freak <= 8; ++freak) {
      const WaveSurvey survey =
          surveyed([&](Count depth, int i) { return device.time(depth) * (i == freak ? factor : 1); });
      EXPECT_EQ(survey.flat_depth(), 4U) << "times " << factor << " at slice " << freak;
    }
  }
}

TEST(WaveSurvey, AWaitForAFrameDoesNotEndTheFlatPart) {
  const Staircase device{1, 4, 4, Duration(6)};
  for (int delayed = 0; delayed <= 6; ++delayed) {
    const WaveSurvey survey = surveyed(
        [&](Count depth, int i) { return device.time(depth) + Duration(i == delayed ? 4 : 0); }, Timing::by_host);
    EXPECT_EQ(survey.flat_depth(), 4U) << "slice " << delayed;
  }
}

TEST(WaveSurvey, NeverRisksTheCeiling) {
  const Staircase device{1, 4, 4, Duration(200)};
  for (const auto& [ceiling, largest] : {std::pair(250, 1U), std::pair(2500, 8U)}) {
    CostModel model = device.cold_model();
    const std::vector<Count> sizes = device.teach(model, 20, {Duration(4), Duration(ceiling)});
    EXPECT_EQ(*std::max_element(sizes.begin(), sizes.end()), largest);
  }
}

TEST(Planner, KeepsToMaxGroups) {
  const Staircase device;
  Limits limits = four_milliseconds;
  limits.max_groups = 3;
  EXPECT_EQ(plan_slice(device.cold_model(), 1000, limits).groups, 3U);
  EXPECT_EQ(plan_slice(device.warm_model(), 1000, limits).groups, 3U);
  EXPECT_EQ(plan_loop_span(LoopModel(4, 4, 64), LoopWindow(1000, 1000), limits), 3U);
}

TEST(Planner, ASampledSliceKeepsToTheCostOfTheWholeRangeAndToWholeRounds) {
  const CostModel model = Staircase{4, 4, 4, Duration(0.001)}.warm_model();
  constexpr Count total = 1'000'000;
  Thinning thinning;
  Thinning::Trial first = thinning.begin(total, four_milliseconds.target);
  first.observe(total, Duration(1000));
  thinning.end(first);
  const Thinning::Trial second = thinning.begin(total, four_milliseconds.target);
  EXPECT_GT(plan_slice(model, total, four_milliseconds).groups, 40'000U);
  EXPECT_EQ(plan_sampled_slice(model, total, four_milliseconds, second, {}).groups, 4000U);
  EXPECT_EQ(plan_sampled_slice(model, total, four_milliseconds, second, {2, 7}).groups, 7 * 512U);
}

template <class... Scalar>
Signature signature_of(Count local, Scalar... scalars) {
  Signature signature(Geometry{1, {0, 0, 0}, {4096 * local, 1, 1}, {local, 1, 1}});
  (signature.add_scalar({reinterpret_cast<const char*>(&scalars), sizeof scalars}), ...);
  return signature;
}

CostModel model_costing(double latency) { return Staircase{4, 4, 4, Duration(latency)}.warm_model(); }

TEST(CostMemory, ALoopCountThatJumpsStartsCold) {
  const auto check = [](auto count) {
    CostMemory memory;
    memory.remember(signature_of(64, count), model_costing(0.01));
    EXPECT_NE(memory.recall(signature_of(64, count)), nullptr);
    EXPECT_NE(memory.recall(signature_of(64, count + 1)), nullptr);
    EXPECT_EQ(memory.recall(signature_of(64, count * 100)), nullptr);
    EXPECT_EQ(memory.recall(signature_of(128, count)), nullptr) << "another local size";
  };
  check(std::int32_t{100});
  check(std::uint64_t{100});
  check(100.0F);
  check(100.0);
}

TEST(CostMemory, KeepsACostForEachLoopCount) {
  CostMemory memory;
  memory.remember(signature_of(64, 10), model_costing(0.01));
  memory.remember(signature_of(64, 1000), model_costing(1));
  for (const auto& [count, latency] : {std::pair(10, 0.01), std::pair(1000, 1.0)}) {
    const CostModel* model = memory.recall(signature_of(64, count));
    ASSERT_NE(model, nullptr);
    EXPECT_DOUBLE_EQ(model->group_latency().count(), latency);
  }
  EXPECT_EQ(memory.recall(signature_of(64, 100)), nullptr);
}

/// How many of 1000 launches of one cost start cold.
template <class Scalar>
int cold_starts(const Scalar& scalar_at) {
  const CostModel model = model_costing(0.1);
  CostMemory memory;
  int count = 0;
  for (std::uint32_t step = 0; step < 1000; ++step) {
    const Signature signature = signature_of(64, 512, scalar_at(step));
    count += memory.recall(signature) == nullptr ? 1 : 0;
    memory.remember(signature, model);
  }
  return count;
}

TEST(CostMemory, ATimeStepOrASeedDoesNotRestartTheLearning) {
  EXPECT_LE(cold_starts([](std::uint32_t step) { return step; }), 4);
  EXPECT_LE(cold_starts([](std::uint32_t step) { return 0.01F * static_cast<float>(step); }), 4);
  EXPECT_LE(cold_starts([](std::uint32_t step) { return std::sin(0.1 * step); }), 8);
  EXPECT_LE(cold_starts([](std::uint32_t step) { return step * 2654435761U; }), 10);
}

TEST(CostMemory, ALoopCountThatCreepsDoesNotStretchOneCostOverAll) {
  CostMemory memory;
  for (int count = 100; count < 10'000; count += count / 10) {
    memory.remember(signature_of(64, count), model_costing(count * 1e-4));
  }
  const CostModel* model = memory.recall(signature_of(64, 100));
  EXPECT_TRUE(model == nullptr || model->group_latency() < Duration(0.03));
  EXPECT_EQ(memory.recall(signature_of(64, 30'000)), nullptr);
}

// What a tiny launch takes is nearly all fixed cost, so it may seem to agree with anything.
TEST(CostMemory, LaunchesOfVeryDifferentSizesDoNotVouchForThoseBetween) {
  CostMemory memory;
  Signature tiny(Geometry{1, {}, {512, 1, 1}, {64, 1, 1}});
  tiny.add_scalar(std::string_view("\1\0\0\0", 4));
  memory.remember(tiny, model_costing(0.1));
  memory.remember(signature_of(64, 30'000), model_costing(0.1));
  EXPECT_EQ(memory.recall(signature_of(64, 300)), nullptr);
}

TEST(CostMemory, ForgetsTheOldestOfManyCosts) {
  const CostModel model = model_costing(0.1);
  CostMemory memory;
  for (Count local = 1; local <= 100; ++local) memory.remember(signature_of(local), model);
  EXPECT_EQ(memory.recall(signature_of(1)), nullptr);
  EXPECT_NE(memory.recall(signature_of(100)), nullptr);
}

}  // namespace
}  // namespace clslice
