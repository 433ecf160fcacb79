// The simulated driver follows the rules that it claims to. No engine takes part.
#include "figures.hpp"

namespace clslice::sim {
namespace {

Setup with_ticks() {
  Setup setup;
  setup.hardware.ticks = Hardware::Ticks{};
  return setup;
}

void flush(const Machine& machine) { driver().clFlush(machine.queue()); }

TEST(SimulatedDriver, RunsNothingBeforeAFlushAndThenAStaircaseOfWaves) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(1)));
  for (const Count count : {1, 16, 17}) machine.enqueue(kernel, groups(count));
  EXPECT_EQ(load_over(Duration(100), machine), 0);
  const Time flushed = machine.now();
  machine.finish();
  ASSERT_EQ(machine.log().size(), 3U);
  EXPECT_NEAR((machine.log()[0].start - flushed).count(), 0.05, 1e-6);
  for (const std::size_t i : {0, 1, 2}) EXPECT_NEAR(slice_times(machine)[i], i == 2 ? 2.01 : 1.01, 1e-6);
}

TEST(SimulatedDriver, AFrameWaitsForTwoFlushesAtMostButForAllOfOne) {
  const auto longest_wait = [](bool flushes_each) {
    Machine machine;
    const Compositor& compositor = machine.add_compositor(Duration(1));
    cl_kernel kernel = machine.add_kernel("k", uniform(Duration(5)));
    for (int i = 0; i < 40; ++i) {
      machine.enqueue(kernel, groups(16));
      if (flushes_each) flush(machine);
    }
    machine.finish();
    return compositor.longest_wait().count();
  };
  EXPECT_GT(longest_wait(false), 180);
  EXPECT_GT(longest_wait(true), 5.1);
  EXPECT_LT(longest_wait(true), 15.1);
}

TEST(SimulatedDriver, ALongKernelThatYieldsSurvivesItsSoftStops) {
  Machine machine(with_ticks());
  const Compositor& compositor = machine.add_compositor(Duration(4));
  const Launched launch = machine.enqueue(machine.add_kernel("k", uniform(Duration(30))), waves(200));
  machine.finish();
  EXPECT_TRUE(launch.ran_once());
  EXPECT_GT(machine.driver.slot.soft_stops(), 20U);
  EXPECT_EQ(machine.driver.slot.hard_stops(), 0U);
  EXPECT_GT(compositor.longest_wait().count(), 200) << "the second tick, and then the groups that are running";
  EXPECT_LE(compositor.longest_wait().count(), 230);
}

TEST(SimulatedDriver, ALongGroupIsHardStoppedOnlyIfSomeoneElseWantsTheDevice) {
  for (const bool has_desktop : {false, true}) {
    Machine machine(with_ticks());
    if (has_desktop) machine.add_compositor(Duration(4));
    const Launched launch = machine.enqueue(machine.add_kernel("k", uniform(Duration(6000))), groups(1));
    machine.finish();
    EXPECT_EQ(launch.ran_once(), !has_desktop);
    EXPECT_EQ(machine.log().at(0).status, has_desktop ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
    EXPECT_NEAR(longest_slice(machine), has_desktop ? 5100 : 6000, 20);
  }
}

TEST(SimulatedDriver, APlainTimeOutKillsEvenAKernelThatCouldYield) {
  sim::Setup setup;
  setup.hardware.job_timeout = Duration(500);
  setup.hardware.kills_silently = true;
  Machine machine(setup);
  const Launched launch = machine.enqueue(machine.add_kernel("k", uniform(Duration(30))), waves(20));
  machine.finish();
  EXPECT_EQ(launch.buffer->runs.size(), 16U * 16);
  EXPECT_EQ(machine.log().at(0).status, CL_COMPLETE);
}

TEST(SimulatedDriver, TheClockFollowsTheLoadUnderItsCap) {
  sim::Setup setup;
  setup.hardware.scaling = Hardware::Scaling{{200, 300, 600}};
  Machine machine(setup);
  machine.enqueue(machine.add_kernel("k", uniform(Duration(10))), waves(30));
  flush(machine);
  const auto clock_after = [&](double milliseconds) {
    machine.run_for(Duration(milliseconds));
    return machine.driver.governor.megahertz();
  };
  EXPECT_EQ(clock_after(50), 200);
  EXPECT_EQ(clock_after(150), 600);
  machine.driver.governor.cap(300);
  EXPECT_EQ(clock_after(200), 300);
  EXPECT_EQ(clock_after(600), 200);
  // Of 300 ms of work, a third of 100 ms is done at first, then all of 100 ms, and the rest at half speed.
  EXPECT_NEAR(longest_slice(machine), 200 + 2 * (300 - 100.0 / 3 - 100), 1);
}

}  // namespace
}  // namespace clslice::sim
