// What the user is told of slices that break the budget.
#include "core/text.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

using Timestamps = Hardware::Timestamps;

const std::vector<std::string> no_warnings;

TEST(LongSlices, AWaveJustOverTheBudgetDrawsNoWarning) {
  for (const double wave : {4.01, 5.9}) {
    Machine machine;
    const Launched launch = machine.run(machine.add_kernel("k", uniform(Duration(wave))), waves(10));
    EXPECT_TRUE(launch.job->statistics().wave_exceeds_budget);
    EXPECT_EQ(machine.warnings, no_warnings);
  }
}

TEST(LongSlices, AFigureIsThatOfARealSliceAndIsCorrectedWhenSlicesGrow) {
  Machine machine;
  const KernelCode growing{[](const Group& group, const ArgumentBytes&) {
    return Duration(group.id[0] < 64 ? 22.5 : group.id[0] < 96 ? 30 : 92.1);
  }};
  machine.run(machine.add_kernel("k", growing), waves(10));
  std::vector<double> quoted;
  for (const double time : slice_times(machine)) {
    const std::string figure = "a slice took " + to_text(Duration(time)) + '.';
    if (quoted.size() < machine.warnings.size() && contains(machine.warnings[quoted.size()], figure))
      quoted.push_back(time);
  }
  ASSERT_EQ(quoted.size(), machine.warnings.size());
  ASSERT_GE(quoted.size(), 2U);
  EXPECT_LE(quoted.size(), 3U);
  EXPECT_GT(2 * quoted.back(), longest_slice(machine));
}

TEST(LongSlices, OneVeryLongSliceAmongShortOnesDrawsAWarning) {
  for (const double group_time : {30, 332}) {
    Machine machine;
    const KernelCode uneven{
        [=](const Group& group, const ArgumentBytes&) { return Duration(group.id[0] == 3000 ? group_time : 0.1); }};
    machine.run(machine.add_kernel("k", uneven), lasting(50));
    ASSERT_EQ(machine.warnings.size(), group_time > 100 ? 1U : 0U);
    for (const std::string& warning : machine.warnings) {
      EXPECT_CONTAINS(warning,
                      "did not keep the budget of 4 ms: a slice took " + to_text(Duration(longest_slice(machine))));
    }
  }
}

TEST(LongSlices, TheCapThatIsNamedAfterARiseInCostShortensTheSlices) {
  const KernelCode rising{
      [](const Group& group, const ArgumentBytes&) { return Duration(group.id[0] < 4000 ? 0.01 : 2); }};
  sim::Setup setup;
  setup.options.set("ascending", "k");
  double uncapped = 0;
  {
    Machine machine(setup);
    machine.run(machine.add_kernel("k", rising), groups(12'000));
    ASSERT_FALSE(machine.warnings.empty());
    uncapped = longest_slice(machine);
    const std::string flag = "--max-groups ";
    const std::string& warning = machine.warnings.back();
    ASSERT_TRUE(contains(warning, flag)) << warning;
    setup.options.max_groups = std::stoul(warning.substr(warning.find(flag) + flag.size()));
  }
  EXPECT_GT(*setup.options.max_groups, 16U) << "one wave would be needlessly slow";
  Machine machine(setup);
  machine.run(machine.add_kernel("k", rising), groups(12'000));
  EXPECT_EQ(machine.warnings, no_warnings);
  EXPECT_LT(longest_slice(machine), uncapped / 4);
}

TEST(LongSlices, AKernelThatRunsWholeIsGivenItsTimeAndAFlag) {
  sim::Setup setup;
  setup.options.set("exempt", "k");
  Machine machine(setup);
  machine.run(machine.add_kernel("k", quick_kernel()), lasting(332));
  ASSERT_EQ(machine.warnings.size(), 2U);
  for (const char* part : {"took 332 ms", "--exempt"}) EXPECT_CONTAINS(machine.warnings[1], part);
}

TEST(LongSlices, TheRemedyThatIsNamedWorks) {
  for (const char* rule : {"off", "off,k=always"}) {
    sim::Setup setup;
    setup.options.set("suspend", rule);
    Machine machine(setup);
    machine.run(machine.add_kernel("k", unmarked(marked_loop(Duration(0.005), 10'000))), waves(3));
    const bool is_remedied = contains(rule, "always");
    EXPECT_EQ(longest_slice(machine) <= 4, is_remedied);
    ASSERT_EQ(machine.warnings.size(), is_remedied ? 0U : 1U);
    for (const std::string& warning : machine.warnings) EXPECT_CONTAINS(warning, "--suspend k=always");
  }
}

TEST(LongSlices, ACompileOfAnyLengthDrawsNoWarningWhereTheDriverSaysWhatRuns) {
  for (const Timestamps timestamps : {Timestamps::exact, Timestamps::unavailable}) {
    sim::Setup setup;
    setup.profile.reports_running = true;
    setup.hardware.timestamps = timestamps;
    setup.hardware.lazy_compile = std::chrono::seconds(25);
    Machine machine(setup);
    EXPECT_TRUE(machine.run(machine.add_kernel("k", quick_kernel()), lasting(20)).ran_once());
    EXPECT_EQ(machine.warnings, no_warnings);
  }
}

// Sliced by offsets, the short group at the edge has a local size of its own, which the driver compiles for once.
TEST(LongSlices, ACompileThatHoldsUpASliceInAnotherQueueDrawsNoWarning) {
  sim::Setup setup;
  setup.hardware.overlaps_queues = setup.profile.overlap = true;
  setup.profile.queued_slices_yield = false;
  setup.profile.lead = Duration(0.25);
  Machine machine(setup);
  machine.facts.kernels["k"].item_work = Formula{{{Formula::Step::Kind::constant, 0, 0, 100}}};
  constexpr Count chosen_items = 256;
  constexpr Count prime = 1'000'003;
  constexpr Count last_full = (prime / chosen_items - 1) * chosen_items;
  const Geometry range{1, {}, {prime, 1, 1}, {}};
  const KernelCode held_up{
      [](const Group& group, const ArgumentBytes&) { return Duration(group.first_item[0] == last_full ? 300 : 0.1); }};
  cl_kernel kernel = machine.add_kernel("k", held_up);
  machine.run(kernel, range);
  EXPECT_GT(longest_slice(machine), 300);
  EXPECT_EQ(machine.warnings, no_warnings);
  machine.run(kernel, range);
  EXPECT_NE(machine.warnings, no_warnings) << "the second launch has no such excuse";
}

TEST(LongSlices, AStopOfTheProcessDrawsNoWarning) {
  for (const Timestamps timestamps : {Timestamps::exact, Timestamps::unavailable}) {
    sim::Setup setup;
    setup.hardware.timestamps = timestamps;
    Machine machine(setup);
    // A CPU device stands still with its process.
    const KernelCode stopped{
        [](const Group& group, const ArgumentBytes&) { return Duration(group.id[0] == 3000 ? 5000 : 0.1); }};
    const Launched launch = machine.submit(machine.add_kernel("k", stopped), lasting(50));
    machine.run_for(Duration(60));
    machine.suspend_for(Duration(4900));
    machine.wait(launch);
    EXPECT_EQ(machine.warnings, no_warnings);
  }
}

}  // namespace
}  // namespace clslice::sim
