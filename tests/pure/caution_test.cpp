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
  caution.note_jump(Duration(400), true);
  EXPECT_TRUE(caution.is_permanent());
}

TEST(Caution, ForgivesOneUncertainFreezeButNotTwo) {
  Caution caution;
  caution.note_jump(Duration(400), false);
  outlast(caution);
  EXPECT_FALSE(caution.is_on());
  caution.note_jump(Duration(150), false);
  EXPECT_TRUE(caution.is_permanent());
}

TEST(Caution, GetsUsedToADesktopsLongFrames) {
  Caution caution;
  caution.note_jump(Duration(20), false);
  EXPECT_TRUE(caution.is_on());
  outlast(caution);
  caution.note_jump(Duration(30), false);
  EXPECT_FALSE(caution.is_on());
  caution.note_jump(Duration(50), false);
  EXPECT_TRUE(caution.is_on());
}

TEST(Caution, IsPermanentOnceACautiousLaunchProvesLong) {
  Caution caution;
  caution.note_jump(Duration(20), false);
  caution.note_launch(Duration(20), Duration(1), caution_budget);
  EXPECT_TRUE(caution.is_permanent());
}

}  // namespace
}  // namespace clslice
