// Launches whose groups differ 100 times in cost.
#include "figures.hpp"

namespace clslice::sim {
namespace {

constexpr Count range_groups = 40000;

double longest_uneven_slice(bool (*is_dear)(Count), const Options& options = {}) {
  Machine machine({{}, {}, options});
  const auto cost = [&](const Group& group, const ArgumentBytes&) {
    return Duration(is_dear(group.id[0]) ? 0.3 : 0.003);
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

TEST(Sampling, AscendingOrderIsThereForTheAskingAndOvershoots) {
  Options options;
  options.ascending = {{"k"}};
  EXPECT_GT(longest_uneven_slice(is_in_second_half, options), 12);
}

}  // namespace
}  // namespace clslice::sim
