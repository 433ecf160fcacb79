// The controller: what the engine's slices really take, on devices that mislead it.
#include <cstring>

#include "figures.hpp"

namespace clslice::sim {
namespace {

using Timestamps = Hardware::Timestamps;

TEST(Sizing, HoldsTheBudgetFromAColdStartAndLosesLittle) {
  for (const double group_time : {0.02, 0.3, 1.5}) {
    for (const Count lanes : {1, 4}) {
      SCOPED_TRACE(testing::Message() << group_time << " ms a group, " << lanes << " lanes");
      sim::Setup setup;
      setup.hardware.lanes_per_unit = lanes;
      Machine machine(setup);
      const Compositor& compositor = machine.add_compositor({});
      const auto rounds = static_cast<Count>(100 / group_time);
      const Time start = machine.now();
      const Launched launch =
          machine.run(machine.add_kernel("k", uniform(Duration(group_time))), groups(rounds * 4 * lanes));
      EXPECT_TRUE(launch.ran_once());
      EXPECT_LE(compositor.longest_wait().count(), 4);
      EXPECT_LE((machine.now() - start).count(), 108) << "with long groups, each reading that is checked costs 1.5%";
      EXPECT_TRUE(machine.warnings.empty());
    }
  }
}

TEST(Sizing, StatisticsTellWhatTheDeviceDid) {
  Machine machine;
  const Statistics statistics = machine.run(machine.add_kernel("k", quick_kernel()), lasting(50)).job->statistics();
  EXPECT_EQ(statistics.slices, machine.log().size());
  EXPECT_NEAR(statistics.device_time.count(), machine.driver.cores.busy_time().count(), 0.001);
  EXPECT_NEAR(statistics.longest_slice.count(), longest_slice(machine), 0.001);
  EXPECT_NEAR(statistics.group_latency.count(), 0.11, 0.001);
  EXPECT_EQ(statistics.wave_groups, 16U);
  EXPECT_EQ(statistics.whole_reason, "");
}

TEST(Sizing, NoiseSeldomBreaksTheBudget) {
  for (std::uint32_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    sim::Setup setup;
    setup.hardware.noise = 0.2;
    setup.hardware.seed = seed;
    Machine machine(setup);
    const Time start = machine.now();
    machine.run(machine.add_kernel("k", uniform(Duration(0.4))), waves(1000));
    EXPECT_LE(longest_slice(machine), 5);
    EXPECT_LE(slices_over(4, machine), 4);
    EXPECT_GE(machine.driver.cores.compute_time() / (machine.now() - start), 0.9);
  }
}

TEST(Sizing, FollowsStepsInSpeed) {
  Machine machine;
  machine.submit(machine.add_kernel("k", quick_kernel()), lasting(1000));
  machine.run_for(Duration(50));
  machine.driver.cores.set_speed(1.0 / 3);
  machine.run_for(Duration(100));
  EXPECT_LE(slices_over(4, machine), 2) << "the one that was running, and the one queued behind it";

  machine.driver.cores.set_speed(1);
  machine.run_for(Duration(60));
  const Time settled = machine.now();
  EXPECT_GE(load_over(Duration(30), machine), 0.98);
  EXPECT_GE(longest_slice(machine, settled), 2.5);
  EXPECT_LE(longest_slice(machine, settled), 4);
}

TEST(Sizing, SlicesOfWholeRowsGrowBackAfterASlowSpell) {
  sim::Setup setup;
  setup.options.set("offset_safe", "k");
  Machine machine(setup);
  machine.submit(machine.add_kernel("k", quick_kernel()), {2, {}, {37, 4000, 1}, {1, 1, 1}});
  machine.run_for(Duration(50));
  machine.driver.cores.set_speed(1.0 / 4);
  machine.run_for(Duration(40));
  machine.driver.cores.set_speed(1);
  machine.run_for(Duration(100));
  const Time settled = machine.now();
  machine.run_for(Duration(30));
  EXPECT_GE(longest_slice(machine, settled), 2.5);
}

TEST(Sizing, FollowsACostThatRisesAlongTheRange) {
  Machine machine;
  const KernelCode ramp{[](const Group& group, const ArgumentBytes&) {
    return Duration(0.05 + 1e-4 * static_cast<double>(group.id[0]));
  }};
  EXPECT_TRUE(machine.run(machine.add_kernel("k", ramp), groups(10'000)).ran_once());
  EXPECT_LE(longest_slice(machine), 8);
  EXPECT_LE(slices_over(5, machine), 2);
}

TEST(Sizing, CopesWithEveryKindOfClockAndALazyCompile) {
  for (const Timestamps timestamps :
       {Timestamps::exact, Timestamps::unavailable, Timestamps::zero_length, Timestamps::too_long}) {
    SCOPED_TRACE(static_cast<int>(timestamps));
    sim::Setup setup;
    setup.hardware.timestamps = timestamps;
    // Behind a compile the host cannot tell that a clock runs fast. Such a device needs clock = "host" in its profile.
    setup.hardware.lazy_compile = Duration(timestamps == Timestamps::too_long ? 0 : 24);
    Machine machine(setup);
    const Time start = machine.now();
    const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), lasting(200));
    EXPECT_TRUE(launch.ran_once());
    EXPECT_LE(longest_slice(machine), 4);
    EXPECT_LE((machine.now() - start).count(), setup.hardware.lazy_compile.count() + 200 * 1.08);
    EXPECT_TRUE(machine.warnings.empty()) << "the compile was taken for a long wave";
  }
}

TEST(Sizing, RemembersACostButNotAcrossAJumpInALoopCount) {
  Machine machine;
  const auto by_loop_count = [](const Group&, const ArgumentBytes& arguments) {
    cl_int count = 0;
    std::memcpy(&count, arguments[1].data(), sizeof count);
    return Duration(0.001) * count;
  };
  cl_kernel kernel = machine.add_kernel("k", {by_loop_count, 1});
  EXPECT_GT(machine.run(kernel, groups(1600), {10}).job->statistics().slices, 1U);
  EXPECT_EQ(machine.run(kernel, groups(1600), {10}).job->statistics().slices, 1U);
  EXPECT_TRUE(machine.run(kernel, groups(1600), {1000}).ran_once());
  EXPECT_LE(longest_slice(machine), 4);
}

TEST(Sizing, ALongWaveIsKeptWholeWithRoomForFramesAndOneWarning) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("slow", uniform(Duration(20)));
  const Launched launch = machine.run(kernel, groups(160));
  EXPECT_TRUE(launch.job->statistics().wave_exceeds_budget);
  const std::size_t known = machine.log().size();
  machine.run(kernel, groups(160));
  ASSERT_EQ(machine.log().size(), known + 10);
  for (std::size_t i = known + 1; i < machine.log().size(); ++i) {
    EXPECT_GE((machine.log()[i].start - machine.log()[i - 1].end).count(), 4);
  }
  ASSERT_EQ(machine.warnings.size(), 1U);
  for (const char* part : {"'slow'", "4 ms", "20 ms", "resumable"}) EXPECT_CONTAINS(machine.warnings[0], part);
}

TEST(Sizing, AnExemptKernelRunsWholeAndSaysSoOnce) {
  sim::Setup setup;
  setup.options.set("exempt", "k");
  Machine machine(setup);
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  machine.run(kernel, lasting(20));
  EXPECT_CONTAINS(machine.run(kernel, lasting(20)).job->statistics().whole_reason, "exempt");
  EXPECT_EQ(machine.log().size(), 2U);
  EXPECT_EQ(machine.warnings.size(), 1U);
}

}  // namespace
}  // namespace clslice::sim
