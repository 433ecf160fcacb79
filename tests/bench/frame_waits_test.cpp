#include "probe/frame_waits.hpp"

#include <gtest/gtest.h>

#include "bench/comparison.hpp"

namespace clslice::bench {
namespace {

TEST(FrameWaits, PercentilesAreByNearestRank) {
  FrameWaits waits;
  EXPECT_EQ(waits.percentile(99).count(), 0);
  for (int tenths = 100; tenths >= 1; --tenths) EXPECT_EQ(waits.record(Duration(tenths / 10.0)), 1U);
  EXPECT_NEAR(waits.percentile(50).count(), 5.0, 0.01);
  EXPECT_NEAR(waits.percentile(99).count(), 9.9, 0.01);
  EXPECT_EQ(waits.percentile(100).count(), 10);
  EXPECT_EQ(waits.missed(), 0U);
}

TEST(FrameWaits, FramesDueDuringAStallCount) {
  FrameWaits waits;
  EXPECT_EQ(waits.record(Duration(410)), 25U);
  EXPECT_EQ(waits.frames(), 25U);
  EXPECT_EQ(waits.missed(), 24U);
  EXPECT_EQ(waits.longest().count(), 410);
  EXPECT_NEAR(waits.percentile(50).count(), 210, 0.3);
}

TEST(Comparison, AddedTimeIsTakenPairByPair) {
  Comparison comparison;
  comparison.whole.emplace().seconds = {1, 2, 4, 8};
  comparison.sliced.emplace().seconds = {1.5, 2, 4.4, 9.6};
  const Spread added = comparison.added_percent();
  EXPECT_NEAR(added.least, 0, 1e-9);
  EXPECT_NEAR(added.median, 15, 1e-9);
  EXPECT_NEAR(added.most, 50, 1e-9);
}

}  // namespace
}  // namespace clslice::bench
