#include "sizing/estimator.hpp"

#include <gtest/gtest.h>

namespace clslice {
namespace {

/// The estimate after these readings, which follow many of 10 ms.
double estimate_after(std::initializer_list<double> readings, double size = 1) {
  Estimator estimator;
  for (int i = 0; i < 50; ++i) estimator.observe(Duration(10), 1);
  for (const double reading : readings) estimator.observe(Duration(reading), size);
  return estimator.cost().count();
}

TEST(Estimator, SmoothsNoiseAndBelievesARiseAtOnce) {
  EXPECT_DOUBLE_EQ(estimate_after({10.4}), 10.1);
  EXPECT_DOUBLE_EQ(estimate_after({9.6}), 9.9);
  EXPECT_DOUBLE_EQ(estimate_after({15}), 15);
}

TEST(Estimator, MeetsAFallHalfwayOnceASecondReadingShowsIt) {
  EXPECT_DOUBLE_EQ(estimate_after({2}), 10);
  EXPECT_DOUBLE_EQ(estimate_after({2, 10, 2}), 10);
  EXPECT_DOUBLE_EQ(estimate_after({2, 2}), 6);
  EXPECT_DOUBLE_EQ(estimate_after({2, 8}), 8);
}

TEST(Estimator, AtANewSizeTakesTheHigherOfTwoLowReadings) {
  EXPECT_DOUBLE_EQ(estimate_after({1}, 100), 10);
  EXPECT_DOUBLE_EQ(estimate_after({1, 5}, 100), 5);
  EXPECT_DOUBLE_EQ(estimate_after({5, 1}, 100), 5);
}

TEST(Estimator, AChangeOfSizeIsNotNoise) {
  Estimator estimator;
  estimator.observe(Duration(10), 1);
  const double spread = estimator.spread();
  estimator.observe(Duration(5), 4);
  EXPECT_EQ(estimator.spread(), spread);
  estimator.observe(Duration(20), 4);
  EXPECT_GT(estimator.spread(), spread);
}

}  // namespace
}  // namespace clslice
