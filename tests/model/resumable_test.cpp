// How the engine sizes, bounds and controls a launch with a marked loop.
#include "figures.hpp"

namespace clslice::sim {
namespace {

constexpr Duration microsecond{0.001};
constexpr Count endless = Count{1} << 60U;

/// Mostly short, some long, in no order.
Count scattered_length(const Group& group) {
  const Count hash = (group.id[0] * 2654435761U >> 8U) % 100;
  return hash < 5 ? 30'000 : hash < 30 ? 3000 : hash - 30;
}

TEST(Resumable, OneLongGroupKeepsTheBudgetAndLosesLittle) {
  for (const Profile::Clock clock : {Profile::Clock::device, Profile::Clock::host}) {
    sim::Setup setup;
    setup.profile.clock = clock;
    setup.hardware.noise = 0.02;
    Machine machine(setup);
    const Launched launch = machine.run(machine.add_kernel("k", marked_loop(microsecond, 2'000'000)), groups(1));
    EXPECT_TRUE(launch.ran_once());
    EXPECT_EQ(launch.job->status(), JobStatus::completed);
    EXPECT_LE(longest_slice(machine), 4);
    EXPECT_LE(machine.age().count(), 2000 * 1.05);
    EXPECT_EQ(machine.warnings, std::vector<std::string>{});
  }
}

TEST(Resumable, ManyLongGroupsFillTheDevice) {
  for (const double iteration : {0.001, 0.05, 0.5, 2.0}) {
    SCOPED_TRACE(iteration);
    Machine machine;
    const auto iterations = static_cast<Count>(20 / iteration);
    const Launched launch =
        machine.run(machine.add_kernel("k", marked_loop(Duration(iteration), iterations)), waves(50));
    EXPECT_TRUE(launch.ran_once());
    EXPECT_LE(slices_over(4, machine), 1);
    EXPECT_LE(machine.age().count(), 1000 * (iteration < 1 ? 1.1 : 1.2));
  }
}

TEST(Resumable, LoopsOfAnyLengthsKeepTheBudget) {
  const auto expensive_at_the_end = [](const Group& group) -> Count {
    return group.id[0] < 1960 ? group.id[0] % 3 : 100'000;
  };
  for (const KernelCode& code :
       {marked_loop(microsecond, scattered_length), marked_loop(microsecond, expensive_at_the_end)}) {
    Machine machine;
    const Launched launch = machine.run(machine.add_kernel("k", code), groups(2000));
    EXPECT_TRUE(launch.ran_once());
    EXPECT_LE(longest_slice(machine), 4);
    EXPECT_GE(machine.driver.cores.compute_time() / machine.age(), 0.75);
  }
}

TEST(Resumable, StateIsBoundedByTheGroupsInProgress) {
  const auto largest_buffer = [](Count count) {
    Machine machine;
    EXPECT_TRUE(machine.run(machine.add_kernel("k", marked_loop(microsecond, 20)), groups(count)).ran_once());
    return machine.driver.largest_buffer;
  };
  EXPECT_LT(largest_buffer(10), largest_buffer(2000));
  EXPECT_EQ(largest_buffer(2000), largest_buffer(20'000));
}

TEST(Resumable, ASecondLaunchStartsWarm) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("k", marked_loop(microsecond, 3000));
  EXPECT_GE(machine.run(kernel, groups(1)).job->statistics().slices, 7U);
  EXPECT_LE(machine.run(kernel, groups(1)).job->statistics().slices, 3U);
}

TEST(Resumable, AnIterationOverTheBudgetIsSaidOnce) {
  Machine machine;
  const Launched launch = machine.run(machine.add_kernel("k", marked_loop(Duration(10), 20)), waves(4));
  EXPECT_TRUE(launch.ran_once());
  EXPECT_TRUE(launch.job->statistics().wave_exceeds_budget);
  ASSERT_EQ(machine.warnings.size(), 1U);
  EXPECT_CONTAINS(machine.warnings[0], "one iteration");
  EXPECT_LE(machine.age().count(), 800 * 1.4) << "a slice is still a whole wave";
}

TEST(Resumable, AFixedCostOverTheBudgetDoesNotStallTheLoop) {
  sim::Setup setup;
  setup.hardware.kernel_setup = Duration(5);
  Machine machine(setup);
  EXPECT_TRUE(machine.run(machine.add_kernel("k", marked_loop(microsecond, 500'000)), groups(1)).ran_once());
  EXPECT_LE(machine.age().count(), 500 * 2.5);
}

TEST(Resumable, AnEndlessLoopPausesAndIsCancelledWithinTwoBudgets) {
  for (double moment = 0; moment < 4; moment += 0.37) {
    Machine machine;
    const Launched launch = machine.submit(machine.add_kernel("k", marked_loop(microsecond, endless)), groups(1));
    machine.run_for(Duration(100));
    launch.job->set_paused(true);
    machine.run_for(Duration(8));
    EXPECT_EQ(launch.job->status(), JobStatus::paused);
    const Count iterations = launch.job->progress().iterations;
    EXPECT_NEAR(static_cast<double>(iterations), 100'000, 8000);
    EXPECT_EQ(load_over(Duration(50), machine), 0);

    launch.job->set_paused(false);
    machine.run_for(Duration(20 + moment));
    EXPECT_GT(launch.job->progress().iterations, iterations);
    launch.job->cancel();
    machine.run_for(Duration(8));
    EXPECT_EQ(launch.job->status(), JobStatus::cancelled);
    EXPECT_EQ(launch.job->group_status({0, 0, 0}), GroupStatus::uncertain);
  }
}

TEST(Resumable, AfterAnyFailingCallTheJobIsRightOrFailed) {
  for (std::size_t call = 0, calls = 1; call < calls; ++call) {
    SCOPED_TRACE(call);
    Machine machine;
    const Launched launch = machine.submit(machine.add_kernel("k", marked_loop(Duration(0.5), 30)), groups(3));
    const std::size_t calls_before = machine.driver.calls;
    if (call != 0) machine.driver.failing_call = calls_before + call - 1;
    machine.run_for(Duration(1000));
    if (call == 0) calls = machine.driver.calls - calls_before;
    machine.driver.failing_call.reset();
    ASSERT_TRUE(launch.has_ended());
    if (launch.job->status() != JobStatus::failed) {
      EXPECT_TRUE(launch.ran_once());
    }
    EXPECT_EQ(machine.driver.objects.bad_handles(), 0U);
  }
}

TEST(Resumable, ADriverThatCallsBackDoesSoForEachReport) {
  const auto time_with = [](Duration poll) {
    sim::Setup setup;
    setup.profile.waiting = Profile::Waiting::callback;
    setup.profile.poll = poll;
    setup.hardware.transfer_latency = Duration(0.2);
    Machine machine(setup);
    const auto iterations = [](const Group& group) { return 1 + group.id[0] * 7919 % 900; };
    machine.run(machine.add_kernel("k", marked_loop(Duration(0.01), iterations)), waves(20));
    return machine.age();
  };
  EXPECT_LT(time_with(Duration(2)) / time_with(Duration(0.1)), 1.03);
}

TEST(Resumable, AFixedCostThatJittersPastTheBudgetDoesNotStopItsGrowth) {
  for (std::uint32_t seed = 1; seed <= 8; ++seed) {
    sim::Setup setup;
    setup.hardware.kernel_setup = Duration(5);
    setup.hardware.wake_latency = Duration(10);
    setup.hardware.timestamps = Hardware::Timestamps::unavailable;
    setup.hardware.seed = seed;
    Machine machine(setup);
    machine.run(machine.add_kernel("k", marked_loop(Duration(0.0001), 2000)), waves(1));
    EXPECT_LT(machine.log().size(), 200U) << "seed " << seed;
  }
}

}  // namespace
}  // namespace clslice::sim
