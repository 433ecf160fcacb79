// A device that runs slices from two queues at once.
#include "figures.hpp"

namespace clslice::sim {
namespace {

Setup overlapping_device(bool may_overlap) {
  Setup setup;
  setup.hardware.overlaps_queues = true;
  setup.profile.overlap = may_overlap;
  setup.profile.queued_slices_yield = false;
  setup.profile.lead = Duration(0.25);
  return setup;
}

/// Its groups take from half of `mean` to one and a half times it, so each slice has a tail.
KernelCode ragged(Duration mean) {
  return {[mean](const Group& group, const ArgumentBytes&) {
    return mean * (0.5 + static_cast<double>(group.id[0] * 7919 % 101) / 100);
  }};
}

std::size_t overlapping_slices(const Machine& machine) {
  std::vector<KernelRun> runs = machine.log();
  std::sort(runs.begin(), runs.end(), [](const KernelRun& a, const KernelRun& b) { return a.start < b.start; });
  std::size_t count = 0;
  for (std::size_t i = 1; i < runs.size(); ++i) count += runs[i].start < runs[i - 1].end ? 1 : 0;
  return count;
}

TEST(TwoQueues, FillTheTailsOfSlicesOnlyWhereTheProfileAllowsIt) {
  const auto time_with = [](bool may_overlap) {
    Machine machine(overlapping_device(may_overlap));
    EXPECT_TRUE(machine.run(machine.add_kernel("k", ragged(Duration(0.5))), waves(1000)).ran_once());
    EXPECT_EQ(overlapping_slices(machine) > machine.log().size() / 2, may_overlap);
    EXPECT_EQ(overlapping_slices(machine) == 0, !may_overlap);
    return machine.age().count();
  };
  EXPECT_GT(time_with(false), 500 * 1.05);
  EXPECT_LT(time_with(true), 500 * 1.03);
}

TEST(TwoQueues, ShareTheDevicesTimeWithoutCountingItTwice) {
  Machine machine(overlapping_device(true));
  const Statistics statistics =
      machine.run(machine.add_kernel("k", ragged(Duration(0.5))), waves(400)).job->statistics();
  EXPECT_NEAR(statistics.device_time / machine.driver.cores.busy_time(), 1, 0.01);
  EXPECT_LE(statistics.longest_slice.count(), 4);
}

TEST(TwoQueues, HelpMostWhereAWaveFitsTheBudgetOnce) {
  const auto time_with = [](bool may_overlap) {
    Machine machine(overlapping_device(may_overlap));
    EXPECT_TRUE(machine.run(machine.add_kernel("k", ragged(Duration(2))), waves(500)).ran_once());
    return machine.age().count();
  };
  EXPECT_LT(time_with(true), 0.85 * time_with(false));
}

TEST(TwoQueues, DoNotOverlapAtAShareBelowOne) {
  sim::Setup setup = overlapping_device(true);
  setup.options.share = 0.5;
  Machine machine(setup);
  machine.submit(machine.add_kernel("k", ragged(Duration(0.5))), waves(1000));
  EXPECT_NEAR(load_over(Duration(500), machine), 0.5, 0.03);
  EXPECT_EQ(overlapping_slices(machine), 0U);
}

TEST(TwoQueues, LetACommandPassASliceThatIsPastItsBudget) {
  Machine machine(overlapping_device(false));
  const Launched slow = machine.submit(machine.add_kernel("slow", uniform(Duration(2000))), groups(1));
  machine.run_for(Duration(1));
  const Launched quick =
      machine.submit(machine.add_kernel("quick", quick_kernel()), groups(4), {}, machine.add_queue());
  machine.wait(quick);
  EXPECT_TRUE(quick.ran_once());
  EXPECT_LT(machine.age().count(), 8);
  machine.wait(slow);
  EXPECT_TRUE(slow.ran_once());
}

}  // namespace
}  // namespace clslice::sim
