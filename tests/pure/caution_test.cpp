#include "sizing/caution.hpp"

#include <gtest/gtest.h>

namespace clslice {
namespace {

constexpr Duration caution_budget{4};

void outlast(Caution& caution) {
  while (caution.is_on() && !caution.is_permanent()) caution.note_launch(Duration(1), Duration(1), caution_budget);
}

TEST(Caution, IsPermanentAfterACertainFreeze) {
  Caution caution;
  caution.note_jump(Duration(400), caution_budget, true);
  EXPECT_TRUE(caution.is_permanent());
}

TEST(Caution, ForgivesOneUncertainFreezeButNotTwo) {
  Caution caution;
  caution.note_jump(Duration(400), caution_budget, false);
  outlast(caution);
  EXPECT_FALSE(caution.is_on());
  caution.note_jump(Duration(150), caution_budget, false);
  EXPECT_TRUE(caution.is_permanent());
}

TEST(Caution, GetsUsedToADesktopsLongFrames) {
  Caution caution;
  caution.note_jump(Duration(20), caution_budget, false);
  EXPECT_TRUE(caution.is_on());
  outlast(caution);
  caution.note_jump(Duration(30), caution_budget, false);
  EXPECT_FALSE(caution.is_on());
  caution.note_jump(Duration(50), caution_budget, false);
  EXPECT_TRUE(caution.is_on());
}

TEST(Caution, IsPermanentOnceACautiousLaunchProvesLong) {
  Caution caution;
  caution.note_jump(Duration(20), caution_budget, false);
  caution.note_launch(Duration(20), Duration(1), caution_budget);
  EXPECT_TRUE(caution.is_permanent());
}

}  // namespace
}  // namespace clslice
