#include <gtest/gtest.h>

#include "cli/tune/choice.hpp"

namespace clslice::cli {
namespace {

TEST(TuneChoice, PrefersTheEarlierSettingUnlessItIsSlower) {
  EXPECT_EQ(first_good_enough({{Duration(40.3), 5}, {Duration(40), 5}}, Duration(4), true), 0U);
  EXPECT_EQ(first_good_enough({{Duration(57), 5}, {Duration(40.3), 5}, {Duration(40), 5}}, Duration(4), true), 1U);
}

TEST(TuneChoice, DoesNotBuySpeedWithACoreUnlessTheCoresAreTheDevice) {
  const std::vector<Score> scores{{Duration(40), 100}, {Duration(42), 4}};
  EXPECT_EQ(first_good_enough(scores, Duration(4), true), 1U);
  EXPECT_EQ(first_good_enough(scores, Duration(4), false), 0U);
}

TEST(TuneChoice, DoesNotBuySpeedWithAWaitBeyondTheBudget) {
  const std::vector<Score> scores{{Duration(38), 5, Duration(7)}, {Duration(40), 5, Duration(3)}};
  EXPECT_EQ(first_good_enough(scores, Duration(4), true), 1U);
  EXPECT_EQ(first_good_enough(scores, Duration(8), true), 0U);
}

TEST(TuneChoice, TriesBudgetsThatFitAFrameAndStayFarFromTheWatchdog) {
  const std::vector at_60_hz{Duration(12), Duration(8), Duration(4), Duration(2), Duration(1)};
  EXPECT_EQ(budgets_to_try(Duration(1000.0 / 60), Duration(5000)), at_60_hz);
  EXPECT_EQ(budgets_to_try(Duration(200), Duration(100)).front(), Duration(6));
  EXPECT_TRUE(budgets_to_try(Duration(200), Duration(1)).empty());
}

}  // namespace
}  // namespace clslice::cli
