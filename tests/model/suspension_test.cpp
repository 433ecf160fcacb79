// When a kernel with no marks runs in its suspending twin.
#include "figures.hpp"

namespace clslice::sim {
namespace {

constexpr Duration iteration{0.001};

class Unmarked : public testing::Test {
 protected:
  void bound_by(std::int64_t operations) {
    machine.facts.kernels["k"].item_work = Formula{{{Formula::Step::Kind::constant, 0, 0, operations}}};
  }

  static bool was_suspended(const Launched& launch) {
    return launch.job && launch.job->statistics().slice_iterations != 0;
  }

  /// Returns how many were suspended.
  int launch_and_wait(int times, Duration pause = {}) {
    int suspended = 0;
    for (int i = 0; i < times; ++i) {
      const Launched launch = machine.stream(kernel, waves(1));
      machine.finish();
      machine.run_for(pause);
      EXPECT_TRUE(launch.ran_once());
      suspended += was_suspended(launch) ? 1 : 0;
    }
    return suspended;
  }

  Machine machine;
  Count trips = 5;
  cl_kernel kernel = machine.add_kernel("k", unmarked(marked_loop(iteration, [this](const Group&) { return trips; })));
};

TEST_F(Unmarked, ALoopOfUnknownLengthKeepsTheBudgetFromTheFirstLaunch) {
  trips = 200'000;
  EXPECT_TRUE(machine.run(kernel, waves(2)).ran_once());
  EXPECT_LE(longest_slice(machine), 4);
  EXPECT_LT(machine.age().count(), 1.05 * 400);
  EXPECT_TRUE(machine.warnings.empty());
}

TEST_F(Unmarked, DataThatTurnsAShortKernelLongKeepsTheBudget) {
  EXPECT_EQ(launch_and_wait(50), 50);
  trips = 300'000;
  launch_and_wait(1);
  EXPECT_LE(longest_slice(machine), 4);
}

TEST_F(Unmarked, ARepeatedShortLaunchNeedsNoEmptySlices) {
  launch_and_wait(5);
  const std::size_t before = machine.log().size();
  launch_and_wait(10);
  EXPECT_LE(machine.log().size() - before, 20U);
}

TEST_F(Unmarked, ADenseStreamGoesStraightToTheDriverUntilItThinsOut) {
  launch_and_wait(600);
  EXPECT_EQ(launch_and_wait(500), 0);
  launch_and_wait(60, Duration(20));
  EXPECT_EQ(launch_and_wait(10, Duration(20)), 10);
}

TEST_F(Unmarked, ADenseStreamIsFooledOnlyOnce) {
  for (int round = 0; round < 3; ++round) {
    trips = 5;
    launch_and_wait(600);
    trips = 200'000;
    launch_and_wait(1, Duration(10));
  }
  EXPECT_EQ(slices_over(5, machine), 1);
}

TEST_F(Unmarked, ALaunchThatItsArgumentsShowToBeShortPaysNothing) {
  bound_by(5);
  EXPECT_EQ(launch_and_wait(3), 0);
}

TEST_F(Unmarked, GroupsThatProveShortAreHandedOverWithinTheLaunch) {
  trips = 500'000;
  bound_by(500'000);
  kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1e-6), trips)));
  const Launched first = machine.run(kernel, waves(400));
  EXPECT_TRUE(first.ran_once());
  EXPECT_TRUE(was_suspended(first));
  EXPECT_GT(first.job->statistics().group_latency.count(), 0.4) << "that of a whole group, and not of an iteration";
  EXPECT_EQ(first.job->status(), JobStatus::completed);
  EXPECT_LE(longest_slice(machine), 4);
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(400))));
}

TEST_F(Unmarked, AnUnevenLaunchKeepsTheBudgetAfterItIsHandedOver) {
  const Geometry range = waves(512);
  bound_by(500'000);
  machine.facts.kernels["k"].uneven_work = {{"a loop", "", 1}};
  machine.facts.kernels["k"].range_queries = {{"get_group_id", "", 1}};
  kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1e-6), [&](const Group& group) -> Count {
                                return 2 * group.id[0] < range.total_groups() ? 60'000 : 500'000;
                              })));
  const Launched launch = machine.run(kernel, range);
  EXPECT_TRUE(launch.ran_once());
  EXPECT_TRUE(was_suspended(launch));
  EXPECT_GT(launch.job->statistics().group_latency.count(), 0.01) << "that of a whole group, and not of an iteration";
  EXPECT_LE(longest_slice(machine), 5);
}

TEST_F(Unmarked, GroupsOfAThirdOfTheBudgetStaySuspendedOnlyInALaunchThatFillsTheGpu) {
  bound_by(1'300'000);
  kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1e-6), 1'300'000)));
  machine.run(kernel, waves(100));
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(2))));
  EXPECT_TRUE(was_suspended(machine.run(kernel, waves(100))));
}

// As darktable's resampling is on PoCL, with 4,096 items in a group.
class WastefulTwin : public Unmarked {
 protected:
  WastefulTwin() {
    code.state_time = Duration(2.5);
    kernel = machine.add_kernel("k", code);
  }

  KernelCode code = unmarked(marked_loop(Duration(0.03), [this](const Group&) { return trips; }));
};

TEST_F(WastefulTwin, FinishesTheLaunchIfTheDriverRefusesTheOtherRoute) {
  code.runs_only_suspended = true;
  const Launched launch = machine.run(machine.add_kernel("k", code), waves(40));
  EXPECT_EQ(launch.job->status(), JobStatus::completed);
  EXPECT_TRUE(launch.ran_once());
}

TEST_F(WastefulTwin, IsLeftWithinTheLaunchAndNotUsedForTheNext) {
  const Launched first = machine.run(kernel, waves(4000));
  EXPECT_TRUE(first.ran_once());
  EXPECT_TRUE(was_suspended(first));
  EXPECT_LT(machine.age().count(), 1.5 * 4000 * 0.15);
  machine.run_for(Duration(10'000));
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(40))));
}

TEST_F(WastefulTwin, IsLeftAlsoWhereItsGroupsAreNotLong) {
  trips = 2;
  code.state_time = Duration(1.9);
  kernel = machine.add_kernel("k", code);
  EXPECT_TRUE(machine.run(kernel, waves(7)).ran_once());
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(7))));
}

TEST_F(WastefulTwin, IsUsedAgainOnceGroupsHaveBeenLong) {
  machine.run(kernel, waves(100));
  trips = 300;
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(10))));
  EXPECT_TRUE(was_suspended(machine.run(kernel, waves(20))));
}

TEST_F(WastefulTwin, DoesNotMakeLongGroupsForgotten) {
  trips = 300;
  machine.run(kernel, waves(1));
  trips = 5;
  machine.run(kernel, waves(100));
  EXPECT_TRUE(was_suspended(machine.run(kernel, waves(1))));
}

TEST_F(WastefulTwin, IsKeptForGroupsThatWaitForOneAnother) {
  machine.facts.kernels["k"].waits_across_groups = {{"an atomic", "", 1}};
  machine.run(kernel, waves(40));
  EXPECT_TRUE(was_suspended(machine.run(kernel, waves(40))));
}

TEST_F(Unmarked, OneSlowSliceIsNotTakenForAWastefulTwin) {
  KernelCode code = unmarked(marked_loop(iteration, [](const Group& group) { return group.id[0] < 800 ? 2 : 50'000; }));
  code.cost = [cost = code.cost](const Group& group, const ArgumentBytes& arguments) {
    return cost(group, arguments) + Duration(group.id[0] == 10 ? 60 : 0);
  };
  EXPECT_TRUE(machine.run(machine.add_kernel("k", code), groups(1700)).ran_once());
  EXPECT_LE(slices_over(5, machine), 2) << "only those of the slow group";
}

TEST_F(Unmarked, AFewExpensiveIterationsAreNotTakenForAWastefulTwin) {
  kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1), 12)));
  machine.facts.kernels["k"].suspension.fuel_work = 5000;
  EXPECT_TRUE(machine.run(kernel, waves(100)).ran_once());
  EXPECT_LE(longest_slice(machine), 4);
}

TEST(HandOver, GroupsLittleLongerThanARoundTripAreNotSuspendedIfTheyFitTheBudget) {
  sim::Setup setup;
  setup.options.budget = Duration(0.5);
  Machine machine(setup);
  machine.facts.kernels["k"].item_work = Formula{{{Formula::Step::Kind::constant, 0, 0, 150'000}}};
  cl_kernel kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1e-6), 150'000)));
  machine.run(kernel, waves(100));
  EXPECT_EQ(machine.run(kernel, waves(100)).job->statistics().slice_iterations, 0U);
}

// A full wave of these groups is longer than a slice, so only a group that runs alone can show that they are short.
class TightBudget : public testing::Test {
 protected:
  static sim::Setup tight_setup() {
    sim::Setup setup;
    setup.options.budget = Duration(0.5);
    setup.profile.lead = Duration(0.25);
    setup.profile.queued_slices_yield = false;
    setup.hardware.groups_per_unit = 8;
    setup.hardware.lanes_per_unit = 2;
    setup.hardware.kernel_setup = Duration(0.035);
    return setup;
  }

  TightBudget() {
    machine.facts.kernels["k"].item_work = Formula{{{Formula::Step::Kind::unsigned_argument, 1, 4, 0}}};
    KernelCode code = unmarked(marked_loop(Duration(3.5e-6), [this](const Group&) { return trips; }));
    code.scalars = 1;
    kernel = machine.add_kernel("k", code);
    machine.facts.kernels["k"].suspension.fuel_work = 4;
  }

  /// With four operations for each trip. Returns whether it began suspended.
  bool launch(Count its_trips, Count count) {
    trips = its_trips;
    return machine.run(kernel, waves(count), {static_cast<cl_uint>(4 * trips)}).job->statistics().slice_iterations != 0;
  }

  Machine machine{tight_setup()};
  Count trips = 0;
  cl_kernel kernel = nullptr;
};

// The first slices have so little fuel that they consist of their fixed cost, which says nothing about the groups.
TEST_F(TightBudget, TheFixedCostOfSlicesDoesNotMakeGroupsLookLong) {
  EXPECT_TRUE(launch(32'000, 100));
  EXPECT_FALSE(launch(32'000, 100));
}

TEST_F(TightBudget, GroupsThatNearlyFillASliceKeepTheBudget) {
  for (const Count its_trips : {30'000, 40'000, 50'000, 60'000, 70'000}) launch(its_trips, 100);
  EXPECT_LE(longest_slice(machine), 0.5);
}

TEST_F(TightBudget, GroupsAreTimedAgainWhenTheWorkGrowsGradually) {
  for (const Count its_trips : {3'000, 6'000, 12'000, 24'000}) launch(its_trips, 1);
  launch(32'000, 100);
  EXPECT_FALSE(launch(32'000, 100));
}

TEST_F(TightBudget, GroupsAreTimedAgainAfterALaunchThatWasTooSmallToTell) {
  EXPECT_TRUE(launch(4'000, 1));
  EXPECT_TRUE(launch(32'000, 100));
  EXPECT_FALSE(launch(32'000, 100));
}

// Slices by offsets would take the rest of the groups in another order than the suspended slices took the first.
TEST(HandOver, ASampledLaunchStaysSuspendedIfNoOtherTwinCanSample) {
  sim::Setup setup;
  setup.hardware.unbuildable_text = "clslice_has_redefined";  // Every prelude twin except a suspending one.
  setup.hardware.compute_units = 16;  // So that the first slice reaches beyond the first stripe.
  Machine machine(setup);
  machine.facts.kernels["k"].item_work = Formula{{{Formula::Step::Kind::constant, 0, 0, 500'000}}};
  machine.facts.kernels["k"].uneven_work = {{"a loop", "", 1}};
  cl_kernel kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(1e-6), 500'000)));
  EXPECT_TRUE(machine.run(kernel, waves(512)).ran_once());
  EXPECT_LE(longest_slice(machine), 4);
}

TEST_F(Unmarked, TheDeviceStaysBusyWhereOneRunOfLikeGroupsEndsAndTheNextBegins) {
  const auto load_with = [this](Count iterations) {
    trips = iterations;
    const Launched launch = machine.submit(kernel, waves(800));
    machine.run_for(Duration(300));
    const double load = load_over(Duration(400), machine);
    launch.job->cancel();
    machine.wait(launch);
    return load;
  };
  const double in_one_run = load_with(10'000'000);
  EXPECT_GT(load_with(1'000), in_one_run - 0.01);
}

TEST_F(Unmarked, GroupsThatOutlastThoseBeforeThemAreResumedAllTheSame) {
  for (const Count run : {1U, 7U, 32U, 100U, 700U}) {
    const auto lengths = [run](const Group& group) -> Count { return 500 + group.id[0] / run * 7919 % 5 * 900; };
    EXPECT_TRUE(machine.run(machine.add_kernel("k", unmarked(marked_loop(iteration, lengths))), waves(150)).ran_once())
        << run;
  }
  EXPECT_LE(longest_slice(machine), 4);
}

TEST_F(Unmarked, ADeviceThatIsSlowerThanTheBoundOvershootsOnce) {
  bound_by(10'000);
  kernel = machine.add_kernel("k", unmarked(marked_loop(Duration(0.005), 10'000)));
  EXPECT_FALSE(was_suspended(machine.run(kernel, waves(3))));
  ASSERT_EQ(machine.warnings.size(), 1U);
  EXPECT_CONTAINS(machine.warnings[0], "next launches will be suspended");
  const Time since = machine.now();
  EXPECT_TRUE(machine.run(kernel, waves(1)).ran_once());
  EXPECT_LE(longest_slice(machine, since), 4);
}

TEST_F(Unmarked, ALongGroupThatCannotBeRewrittenGetsOneWarningThatSaysWhy) {
  machine.facts.kernels["other"].suspension.obstacle = {"a goto into a loop", "", 12};
  cl_kernel other = machine.add_kernel("other", uniform(Duration(20)));
  for (int launch = 0; launch < 2; ++launch) machine.run(other, waves(3));
  ASSERT_EQ(machine.warnings.size(), 1U);
  EXPECT_CONTAINS(machine.warnings[0], "it has a goto into a loop (line 12)");
}

TEST_F(Unmarked, ATimeLimitEndsAnEndlessKernelWithinASlice) {
  trips = Count{1} << 50U;
  const Launched launch = machine.submit(kernel, waves(1));
  launch.job->set_time_limit(Duration(100));
  machine.wait(launch);
  EXPECT_EQ(launch.job->status(), JobStatus::failed);
  EXPECT_LT(machine.driver.cores.busy_time().count(), 108);
}

TEST(UnmarkedWithLittleMemory, ALaunchIsSlicedBetweenItsGroupsInstead) {
  sim::Setup setup;
  setup.hardware.most_buffer_bytes = 10'000;
  Machine machine(setup);
  const Launched launch = machine.run(machine.add_kernel("k", unmarked(marked_loop(iteration, 20'000))), waves(3));
  EXPECT_TRUE(launch.ran_once());
  EXPECT_EQ(launch.job->status(), JobStatus::completed);
  ASSERT_EQ(machine.warnings.size(), 1U);
  EXPECT_CONTAINS(machine.warnings[0], "CL_MEM_OBJECT_ALLOCATION_FAILURE");
}

}  // namespace
}  // namespace clslice::sim
