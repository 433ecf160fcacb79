// How the device's time is divided: between clslice and others, and among jobs.
#include "figures.hpp"

namespace clslice::sim {
namespace {

void change(Machine& machine, std::string_view option, std::string_view value) {
  Options changes;
  changes.set(option, value);
  machine.runtime().reconfigure(changes);
}

TEST(Pacing, ManyShortLaunchesKeepTheBudgetThatTheyBreakAlone) {
  const auto longest_wait = [](bool uses_clslice) {
    Machine machine;
    const Compositor& compositor = machine.add_compositor(Duration(1));
    cl_kernel kernel = machine.add_kernel("k", uniform(Duration(0.5)));
    std::vector<Launched> launches(200);
    for (Launched& launch : launches)
      launch = uses_clslice ? machine.submit(kernel, groups(16)) : machine.enqueue(kernel, groups(16));
    machine.finish();
    EXPECT_TRUE(std::all_of(launches.begin(), launches.end(), std::mem_fn(&Launched::ran_once)));
    return compositor.longest_wait().count();
  };
  EXPECT_GT(longest_wait(false), 80);
  EXPECT_LE(longest_wait(true), 4);
}

TEST(Pacing, NoFailingCallAmongBatchesStopsTheScheduler) {
  for (std::size_t call = 0, calls = 1; call < calls; ++call) {
    SCOPED_TRACE(call);
    Machine machine;
    cl_kernel kernel = machine.add_kernel("k", quick_kernel());
    for (int i = 0; i < 10; ++i) machine.stream(kernel, waves(1));
    machine.finish();
    for (int i = 0; i < 150; ++i) machine.stream(kernel, waves(1));
    const std::size_t calls_before = machine.driver.calls;
    if (call != 0) machine.driver.failing_call = calls_before + call - 1;
    machine.run_for(Duration(50));
    if (call == 0) calls = machine.driver.calls - calls_before + 1;
    machine.driver.failing_call.reset();
    ASSERT_FALSE(machine.runtime().is_abandoned());
  }
}

TEST(Pacing, AStreamOfKnownCostNeedsNoJobsAndKeepsTheBudget) {
  Machine machine;
  const Compositor& compositor = machine.add_compositor(Duration(4));
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  for (const bool is_known : {false, true}) {
    std::vector<Launched> launches(1000);
    for (Launched& launch : launches) launch = machine.stream(kernel, waves(1));
    machine.finish();
    EXPECT_TRUE(std::all_of(launches.begin(), launches.end(), std::mem_fn(&Launched::ran_once)));
    EXPECT_EQ(launches.back().job == nullptr, is_known);
  }
  EXPECT_LE(compositor.longest_wait().count(), 4);
  machine.close();
  EXPECT_EQ(machine.driver.objects.live(), 0U);
}

TEST(Pacing, AProfileMayKeepBatchesShorterThanTheBudget) {
  const auto turns_for_100_ms_of = [](Duration each) {
    int turns = 0;
    sim::Setup setup;
    setup.profile.launch_cost = Duration(0.01);
    setup.profile.longest_batch = Duration(0.7);
    setup.options.on_slice = [&](const Slice&) { ++turns; };
    Machine machine(setup);
    cl_kernel kernel = machine.add_kernel("k", uniform(each));
    for (int i = 0; i < 3; ++i) {  // The later ones confirm that the first overstates its cost.
      machine.stream(kernel, waves(1));
      machine.finish();
    }
    for (Duration queued{}; queued < Duration(100); queued += each + Duration(0.01)) machine.stream(kernel, waves(1));
    machine.finish();
    return turns;
  };
  EXPECT_GT(turns_for_100_ms_of(Duration(0.15)), 100 / 0.8);
  EXPECT_LT(turns_for_100_ms_of(Duration(0.005)), 100) << "tiny launches are exempt";
}

TEST(Pacing, ManyQueuesShareOneBudget) {
  Machine machine;
  const Compositor& compositor = machine.add_compositor(Duration(1));
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  for (int i = 0; i < 6; ++i) machine.submit(kernel, lasting(100), {}, machine.add_queue());
  EXPECT_GE(load_over(Duration(300), machine), 0.95);
  EXPECT_LE(compositor.longest_wait().count(), 4);
}

TEST(Pacing, TheBudgetChangesWhileAJobRuns) {
  Machine machine;
  machine.submit(machine.add_kernel("k", quick_kernel()), lasting(1000));
  for (const double budget : {4.0, 1.0, 16.0, 2.0}) {
    change(machine, "budget", std::to_string(budget));
    machine.run_for(Duration(20));
    const Time settled = machine.now();
    EXPECT_GE(load_over(Duration(60), machine), 0.97) << budget;
    EXPECT_LE(longest_slice(machine, settled), budget);
    EXPECT_GE(longest_slice(machine, settled), budget / 2);
  }
}

TEST(Pacing, TheShareChangesWhileAJobRuns) {
  Machine machine;
  machine.submit(machine.add_kernel("k", uniform(Duration(0.4))), groups(100'000));
  for (const double share : {0.5, 0.1, 1.0, 0.8}) {
    change(machine, "share", std::to_string(share));
    EXPECT_NEAR(load_over(Duration(400), machine), share, 0.02);
  }
}

TEST(Pacing, TheShareHoldsForShortLaunchesToo) {
  Machine machine;
  change(machine, "share", "25%");
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(0.5)));
  for (int i = 0; i < 200; ++i) machine.submit(kernel, groups(16));
  EXPECT_NEAR(load_over(Duration(300), machine), 0.25, 0.02);
}

TEST(Pacing, JobsGetEqualTimeWhateverTheirGroupsCost) {
  Machine machine;
  const auto start = [&](const char* name, double group_time) {
    return machine.submit(machine.add_kernel(name, uniform(Duration(group_time))), groups(1'000'000), {},
                          machine.add_queue());
  };
  const auto served = [](const Launched& launch) { return launch.job->statistics().device_time.count(); };
  const Launched fine = start("fine", 0.1);
  const Launched coarse = start("coarse", 2);
  machine.run_for(Duration(200));
  EXPECT_NEAR(served(fine), 100, 6);
  EXPECT_NEAR(served(coarse), 100, 6);

  const Launched late = start("late", 0.5);
  machine.run_for(Duration(150));
  EXPECT_NEAR(served(late), 50, 6) << "a newcomer is owed nothing for the time before it came";
  EXPECT_NEAR(served(fine), 150, 8);
}

TEST(Pacing, AShortJobDoesNotWaitForALongOne) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  machine.submit(kernel, lasting(1000), {}, machine.add_queue());
  machine.run_for(Duration(30));
  const Time start = machine.now();
  machine.run(kernel, groups(4));
  EXPECT_LE((machine.now() - start).count(), 8);
}

TEST(Pacing, TheHostWakesAFewTimesASliceAndNotAtAllWhenIdle) {
  Machine machine;
  machine.run(machine.add_kernel("k", uniform(Duration(0.4))), waves(1000));
  EXPECT_LE(machine.wake_ups, 3 * machine.log().size());
  machine.run_for(Duration(1));
  const std::size_t before = machine.wake_ups;
  machine.run_for(Duration(1000));
  EXPECT_EQ(machine.wake_ups, before);
}

TEST(Pacing, LateCallbacksCostLittle) {
  sim::Setup setup;
  setup.profile.waiting = Profile::Waiting::callback;
  setup.hardware.callback_latency = Duration(17);
  Machine machine(setup);
  machine.submit(machine.add_kernel("k", quick_kernel()), lasting(1000));
  EXPECT_GE(load_over(Duration(200), machine), 0.95);
}

}  // namespace
}  // namespace clslice::sim
