// What the engine does with the facts of a kernel, and without them.
#include "driver/arguments.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

using StepKind = Formula::Step::Kind;

KernelFacts& even_work(Machine& machine, std::int64_t operations) {
  KernelFacts& facts = machine.facts.kernels["k"];
  facts.item_work = Formula{{{StepKind::constant, 0, 0, operations}}};
  return facts;
}

void work_from_memory(Machine& machine) {
  machine.facts.kernels["k"].data_dependent_work = {{"a loop on what it reads", "", 3}};
}

KernelCode lasting_as(const Duration& group_time) {
  return {[&group_time](const Group&, const ArgumentBytes&) { return group_time; }};
}

TEST(Offsets, KeepTheBudgetAndTheThroughputWhateverTheRows) {
  for (const Triple& grid :
       {Triple{3, 9000, 1}, {5, 5400, 1}, {37, 730, 1}, {1000, 27, 1}, {3, 1, 9000}, {7, 9, 430}}) {
    SCOPED_TRACE(testing::PrintToString(grid));
    Machine machine;
    even_work(machine, 1'000'000);
    const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()),
                                        {3, {0, 0, 0}, {grid[0] * 8, grid[1], grid[2]}, {8, 1, 1}});
    EXPECT_TRUE(launch.ran_once());
    EXPECT_LE(longest_slice(machine), 4);
    EXPECT_LT(machine.log().size(), 90U);
    EXPECT_LT(machine.age().count(), 1.06 * static_cast<double>(launch.range.total_groups()) / 160);
  }
}

TEST(RewrittenTwins, GiveWayToThePreludeWhereWholeRowsWouldWasteMuchOfALongWave) {
  sim::Setup setup;
  setup.hardware.compute_units = 32;
  setup.hardware.groups_per_unit = 1;
  Machine machine(setup);
  KernelFacts& facts = even_work(machine, 1'000'000);
  facts.range_queries = {{"get_group_id", "", 1}};
  facts.twin_source = "kernel void k(global uint* runs, uint16 geometry);";
  const Launched launch =
      machine.run(machine.add_kernel("k", uniform(Duration(2.5))), {2, {0, 0, 0}, {160, 80, 1}, {8, 1, 1}});
  EXPECT_TRUE(launch.ran_once());
  EXPECT_LE(launch.job->statistics().slices, 20U * 80 / 32 + 2);
}

TEST(PlainlySmall, ALaunchGoesToTheDriverTheFirstTime) {
  Machine machine;
  even_work(machine, 10);
  const Launched launch = machine.stream(machine.add_kernel("k", uniform(Duration(0.001))), waves(10));
  machine.finish();
  EXPECT_FALSE(launch.job);
  EXPECT_TRUE(launch.ran_once());
}

TEST(PlainlySmall, AJobIsOneEnqueueWithNoSurvey) {
  Machine machine;
  even_work(machine, 10);
  EXPECT_TRUE(machine.run(machine.add_kernel("k", uniform(Duration(0.001))), waves(10)).ran_once());
  EXPECT_EQ(machine.log().size(), 1U);
}

TEST(PlainlySmall, AStreamIsSoonPacedByItsRealCost) {
  Machine machine;
  even_work(machine, 500);
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(0.001)));
  std::size_t held = 0;
  for (int i = 0; i < 100; ++i) {
    if (machine.stream(kernel, waves(10)).job) ++held;
    machine.finish();
  }
  EXPECT_EQ(held, 1U);
}

TEST(PlainlySmall, ADeviceThatIsSlowerThanTheBoundsOvershootsOnce) {
  Machine machine;
  even_work(machine, 10);
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(1)));
  for (const Count count : {30, 300, 100}) machine.run(kernel, waves(count));
  EXPECT_EQ(slices_over(5, machine), 1);
}

TEST(TripCounts, DecideWhichCostIsRecalled) {
  Machine machine;
  machine.facts.kernels["k"].item_work = Formula{{{StepKind::unsigned_argument, 1, 4, 0},
                                                  {StepKind::unsigned_argument, 2, 4, 0},
                                                  {StepKind::subtract, 1, 0, 0},
                                                  {StepKind::constant, 0, 0, 1000},
                                                  {StepKind::multiply, 2, 3, 0}}};
  const auto from_to = [](const Group&, const ArgumentBytes& arguments) {
    return Duration(0.001) * (from_bytes<cl_uint>(arguments[2]) - from_bytes<cl_uint>(arguments[1]));
  };
  cl_kernel kernel = machine.add_kernel("k", {from_to, 2});
  const auto run = [&](cl_uint from, cl_uint trips) { return machine.run(kernel, waves(100), {from, from + trips}); };

  for (int i = 0; i < 4; ++i) run(1'000'000, 10);
  EXPECT_EQ(run(7, 10).job->statistics().slices, 1U) << "the arguments differ, but not the work";
  run(1'000'000, 1000);
  EXPECT_LE(longest_slice(machine), 4) << "the arguments are much the same, but not the work";
}

enum class Known { nothing, unbounded_work, long_bound };

class Jumps : public testing::TestWithParam<Known> {
 protected:
  Jumps() {
    if (GetParam() == Known::unbounded_work) work_from_memory(machine);
    if (GetParam() == Known::long_bound) even_work(machine, 100'000);
  }

  /// Returns how many of them were held.
  int launch_and_wait(int times, Duration its_group_time) {
    group_time = its_group_time;
    int held = 0;
    for (int i = 0; i < times; ++i) {
      if (machine.stream(kernel, waves(200)).job) ++held;
      machine.finish();
    }
    machine.run_for(2 * DirectWatch::period);
    return held;
  }

  static constexpr Duration cheap{0.001};

  Machine machine;
  Duration group_time = cheap;
  cl_kernel kernel = machine.add_kernel("k", lasting_as(group_time));
};

TEST_P(Jumps, FoolClsliceOnlyOnce) {
  for (int round = 0; round < 4; ++round) {
    launch_and_wait(8, cheap);
    launch_and_wait(1, Duration(2));
  }
  EXPECT_EQ(slices_over(5, machine), 1);
  ASSERT_EQ(machine.warnings.size(), 2U);
  EXPECT_CONTAINS(machine.warnings[0], "went to the driver whole");
  EXPECT_CONTAINS(machine.warnings[1], GetParam() == Known::nothing ? "nothing is known" : "depend on memory");
}

TEST_P(Jumps, CostASteadyStreamNothing) {
  launch_and_wait(4, cheap);
  EXPECT_EQ(launch_and_wait(200, cheap), 0);
}

TEST_P(Jumps, AShortOneIsForgiven) {
  launch_and_wait(4, cheap);
  launch_and_wait(1, Duration(0.12));
  EXPECT_EQ(launch_and_wait(15, cheap), 15);
  launch_and_wait(20, cheap);
  EXPECT_LE(launch_and_wait(50, cheap), 1);
  EXPECT_TRUE(machine.warnings.empty());
}

INSTANTIATE_TEST_SUITE_P(WithFactsAndWithout, Jumps,
                         testing::Values(Known::nothing, Known::unbounded_work, Known::long_bound));

TEST(ChosenLocalSize, APrimeRangeGetsFullGroupsAndOneShortOne) {
  Machine machine;
  even_work(machine, 100);
  const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), {1, {}, {1'000'003, 1, 1}, {}});
  const Geometry as_run = launch.job->geometry();
  EXPECT_EQ(as_run.local[0], 256U);
  EXPECT_TRUE((Launched{as_run, launch.buffer, nullptr}.ran_once()));
}

TEST(ChosenLocalSize, StillDividesTheRangeForAKernelThatSeesItsGroups) {
  Machine machine;
  even_work(machine, 100).group_uses = {{"get_local_id", "", 1}};
  const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), {1, {}, {1009 * 6, 1, 1}, {}});
  EXPECT_TRUE(launch.job->geometry().is_uniform());
}

TEST(ChosenLocalSize, ShrinksToWhatTheTwinAccepts) {
  sim::Setup setup;
  setup.hardware.twin_group_items = 64;
  Machine machine(setup);
  const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), {1, {}, {65536, 1, 1}, {}});
  EXPECT_EQ(launch.job->geometry().local[0], 64U);
  EXPECT_GT(launch.job->statistics().slices, 1U);
}

TEST(ChosenLocalSize, IsSmallForLongWorkItems) {
  Machine machine;
  even_work(machine, 1'000'000);
  const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), {1, {}, {65536, 1, 1}, {}});
  EXPECT_EQ(launch.job->geometry().local[0], 8U);
}

TEST(ChosenLocalSize, ShrinksAfterAGroupOfUnknownWorkWasTooLong) {
  Machine machine;
  work_from_memory(machine);
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(15)));
  const Geometry range{1, {}, {16384, 1, 1}, {}};
  EXPECT_EQ(machine.run(kernel, range).job->geometry().local[0], 256U);
  EXPECT_EQ(machine.run(kernel, range).job->geometry().local[0], 32U);
}

}  // namespace
}  // namespace clslice::sim
