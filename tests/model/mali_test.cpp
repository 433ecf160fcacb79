// The claims of docs/internals/mali-model.md, with the profiles that a board would use.
#include "figures.hpp"
#include "sim/mali/scenario.hpp"

namespace clslice::sim {
namespace {

void expect_usable_desktop(const Observation& seen) {
  EXPECT_TRUE(seen.is_complete);
  EXPECT_FALSE(seen.reported_failure);
  EXPECT_EQ(seen.hard_stops, 0U);
  EXPECT_GE(seen.frames_per_second, 58);
}

TEST(Mali, UnslicedOrQueuedAtOnceTheDesktopStalls) {
  for (const Scenario& scenario : {Scenario{MaliDriver::kbase, sgemm(1024, 35), Method::unsliced},
                                   Scenario{MaliDriver::kbase, sgemm(2048, 35), Method::queued_at_once},
                                   Scenario{MaliDriver::kbase, short_kernels(Duration(0.5)), Method::unsliced}}) {
    const Observation seen = observe(scenario);
    EXPECT_TRUE(seen.is_complete);
    EXPECT_LE(seen.frames_per_second, 20) << scenario.workload.name;
    EXPECT_GE(seen.longest_frame_wait.count(), 50) << scenario.workload.name;
  }
}

TEST(Mali, SlicedSgemmKeepsTheDesktopAndTheDeviceBusy) {
  for (const Workload& workload : {sgemm(1024, 35), sgemm(1024, 17), sgemm(2048, 35), sgemm(2048, 17)}) {
    for (const bool swings_clock : {false, true}) {
      SCOPED_TRACE(workload.name + (swings_clock ? ", clock swings" : ""));
      const Observation seen = observe({MaliDriver::kbase, workload, Method::library, swings_clock});
      expect_usable_desktop(seen);
      EXPECT_GE(seen.compute_fraction, 0.85);
      EXPECT_EQ(seen.wave_exceeds_budget, 3 * workload.group_time > default_budget) << "at the lowest clock";
    }
  }
}

TEST(Mali, NoLengthOfWaveFallsIntoAHole) {
  for (double wave = 3; wave <= 12; wave += 0.5) {
    SCOPED_TRACE(wave);
    const Workload workload{"", groups(16 * static_cast<Count>(4000 / wave)), Duration(wave)};
    const Observation seen = observe({MaliDriver::kbase, workload});
    expect_usable_desktop(seen);
    EXPECT_GE(seen.compute_fraction, 0.85);
  }
}

TEST(Mali, AStreamOfShortKernelsKeepsTheDesktop) {
  expect_usable_desktop(observe({MaliDriver::kbase, short_kernels(Duration(0.5)), Method::library, true}));
}

TEST(Mali, UnderTheLayerAStreamKeepsTheDeviceBusyToo) {
  for (const double each : {0.2, 0.5, 1.0, 2.0}) {
    for (const bool swings_clock : {false, true}) {
      SCOPED_TRACE(testing::Message() << each << " ms, clock swings: " << swings_clock);
      const Observation seen = observe({MaliDriver::kbase, short_kernels(Duration(each)), Method::layer, swings_clock});
      expect_usable_desktop(seen);
      EXPECT_GE(seen.compute_fraction, 0.85);
    }
  }
}

TEST(Mali, SlicingSavesSgemmFromPanfrostsLimit) {
  EXPECT_FALSE(observe({MaliDriver::panfrost, sgemm(2048, 17), Method::unsliced}).is_complete);
  expect_usable_desktop(observe({MaliDriver::panfrost, sgemm(2048, 17), Method::library}));
}

TEST(Mali, ALongGroupIsHardStoppedAndOnlyClsliceAlwaysSaysSo) {
  for (const MaliDriver kernel_driver : {MaliDriver::kbase, MaliDriver::panfrost}) {
    for (const Method method : {Method::unsliced, Method::library}) {
      for (const bool is_silent : {false, true}) {
        const Observation seen = observe({kernel_driver, long_group(), method, false, is_silent});
        EXPECT_EQ(seen.hard_stops, 1U);
        EXPECT_FALSE(seen.is_complete);
        EXPECT_EQ(seen.reported_failure, method == Method::library || !is_silent);
      }
    }
  }
}

TEST(Mali, TheLongGroupFinishesWithMarksOrRewritten) {
  EXPECT_EQ(observe({MaliDriver::kbase, resumable_long_group(), Method::unsliced}).hard_stops, 1U);
  for (const Scenario& scenario : {Scenario{MaliDriver::kbase, resumable_long_group(), Method::library},
                                   Scenario{MaliDriver::panfrost, resumable_long_group(), Method::layer, true},
                                   Scenario{MaliDriver::kbase, unmarked_long_group(), Method::layer, true},
                                   Scenario{MaliDriver::panfrost, unmarked_long_group(), Method::library}}) {
    const Observation seen = observe(scenario);
    expect_usable_desktop(seen);
    EXPECT_EQ(seen.messages, std::vector<std::string>{});
  }
}

}  // namespace
}  // namespace clslice::sim
