// Launches whose groups differ 100 times in cost.
#include <set>

#include "figures.hpp"

namespace clslice::sim {
namespace {

constexpr Count range_groups = 40000;

double longest_uneven_slice(bool (*is_expensive)(Count), const Options& options = {}) {
  Machine machine({{}, {}, options});
  const auto cost = [&](const Group& group, const ArgumentBytes&) {
    return Duration(is_expensive(group.id[0]) ? 0.3 : 0.003);
  };
  EXPECT_TRUE(machine.run(machine.add_kernel("k", {cost}), groups(range_groups)).ran_once());
  return longest_slice(machine);
}

bool is_in_second_half(Count group) { return group >= range_groups / 2; }

TEST(Sampling, HoldsTheBudgetFromTheFirstLaunch) {
  EXPECT_LT(longest_uneven_slice(is_in_second_half), 8);
  EXPECT_LT(longest_uneven_slice([](Count group) { return group >= 28000 && group < 30000; }), 8);
  EXPECT_LT(longest_uneven_slice([](Count group) { return group % (range_groups / 128) > 250; }), 8);
}

TEST(Sampling, ACheapEndThatFillsNoStripeDoesNotMisleadTheNextLaunch) {
  Machine machine;
  const auto cost = [](const Group& group, const ArgumentBytes&) { return Duration(group.id[0] < 3584 ? 1 : 0.04); };
  cl_kernel kernel = machine.add_kernel("k", {cost});
  machine.run(kernel, groups(4090));
  const Time again = machine.now();
  machine.run(kernel, groups(4090));
  EXPECT_LE(longest_slice(machine, again), 5);
}

TEST(Sampling, AscendingOrderIsThereForTheAskingAndOvershoots) {
  Options options;
  options.ascending = {{"k"}};
  EXPECT_GT(longest_uneven_slice(is_in_second_half, options), 12);
}

/// Launches one kernel again and again.
class Repeats {
 public:
  std::function<bool(Count)> is_expensive = [](Count) { return false; };
  std::vector<Count> started;  ///< The groups of the last launch.
  Machine machine;

  /// Returns how many of 128 parts of the range hold one of the first 256 groups to start.
  std::size_t launch() {
    started.clear();
    const Launched launched = submit();
    machine.wait(launched);
    EXPECT_TRUE(launched.ran_once());
    std::set<Count> parts;
    for (std::size_t i = 0; i < 256; ++i) parts.insert(started.at(i) / (size / 128));
    return parts.size();
  }

  Launched submit() { return machine.submit(kernel_, groups(size)); }

  static constexpr Count size = 1 << 12;

 private:
  cl_kernel kernel_ = machine.add_kernel("k", {[this](const Group& group, const ArgumentBytes&) {
                                           started.push_back(group.id[0]);
                                           return Duration(is_expensive(group.id[0]) ? 1.0 : 0.04);
                                         }});
};

TEST(Thinning, AnEvenKernelEndsInAscendingOrder) {
  Repeats repeats;
  EXPECT_GT(repeats.launch(), 50U);
  for (int i = 0; i < 8; ++i) repeats.launch();
  repeats.launch();
  EXPECT_TRUE(std::is_sorted(repeats.started.begin(), repeats.started.end()));
  EXPECT_LE(longest_slice(repeats.machine), 4);
}

TEST(Thinning, AnUnevenKernelOvershootsLittleAndEverMoreSeldom) {
  for (const Count part : {2, 16}) {
    SCOPED_TRACE(part);
    Repeats repeats;
    repeats.is_expensive = [=](Count group) { return group >= Repeats::size - Repeats::size / part; };
    for (int i = 0; i < 20; ++i) repeats.launch();
    const std::ptrdiff_t early = slices_over(4.5, repeats.machine);
    for (int i = 0; i < 20; ++i) repeats.launch();
    EXPECT_LE(longest_slice(repeats.machine), 12);
    EXPECT_LE(slices_over(4.5, repeats.machine) - early, early / 2 + 1);
  }
}

TEST(Thinning, DataThatTurnsUnevenOvershootsInOneLaunch) {
  Repeats repeats;
  for (int i = 0; i < 10; ++i) repeats.launch();
  repeats.is_expensive = [](Count group) { return group >= Repeats::size * 7 / 8; };
  repeats.launch();
  const Time after = repeats.machine.now();
  EXPECT_GT(repeats.launch(), 50U);
  EXPECT_LE(longest_slice(repeats.machine, after), 8);
}

TEST(Thinning, ALaunchThatIsCancelledStillBringsTheStripesBack) {
  Repeats repeats;
  for (int i = 0; i < 10; ++i) repeats.launch();
  repeats.is_expensive = [](Count group) { return group < Repeats::size / 2; };
  const Launched stale = repeats.submit();
  repeats.machine.run_for(Duration(20));
  stale.job->cancel();
  repeats.machine.wait(stale);
  ASSERT_EQ(stale.job->status(), JobStatus::cancelled);
  EXPECT_GT(repeats.launch(), 50U);
}

TEST(Thinning, WhatIsEvenInLongSlicesNeedNotBeInShortOnes) {
  Repeats repeats;
  repeats.is_expensive = [](Count group) { return group >= Repeats::size * 7 / 8; };
  Options changes;
  changes.budget = Duration(100);
  repeats.machine.runtime().reconfigure(changes);
  for (int i = 0; i < 10; ++i) repeats.launch();
  changes.budget = Duration(4);
  repeats.machine.runtime().reconfigure(changes);
  EXPECT_GT(repeats.launch(), 50U);
}

TEST(Thinning, AnUnevenLaunchNowAndThenKeepsTheStripesEverLonger) {
  Repeats repeats;
  int caught_thin = 0;
  for (int i = 1; i <= 144; ++i) {
    const bool is_uneven = i % 9 == 0;
    repeats.is_expensive = [=](Count group) { return is_uneven && group >= Repeats::size * 7 / 8; };
    caught_thin += repeats.launch() < 32 && is_uneven ? 1 : 0;
  }
  EXPECT_LE(caught_thin, 6) << "of 16";
}

TEST(Thinning, ACancelledJobTellsWhichGroupsRanInTheOrderThatItHad) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  for (int i = 0; i < 4; ++i) machine.run(kernel, groups(4000));
  const Launched launch = machine.submit(kernel, groups(4000));
  machine.run_for(Duration(10));
  launch.job->cancel();
  machine.wait(launch);
  for (Count group = 0; group < 4000; ++group) {
    ASSERT_EQ(launch.job->group_status({group, 0, 0}) == GroupStatus::finished, launch.runs_of({group, 0, 0}) == 1);
  }
}

}  // namespace
}  // namespace clslice::sim
