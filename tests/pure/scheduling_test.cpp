#include "policy/admission.hpp"
#include "policy/frame_clock.hpp"
#include "property.hpp"

namespace clslice {
namespace {

constexpr Time noon{std::chrono::hours(12)};

Demand task_of(double period, double cost, int priority = 0) {
  return {Duration(period), Duration(period), Duration(cost), priority};
}

bool is_admitted(const std::vector<Demand>& demands, Policy policy, double budget = 4) {
  return test_admission(demands, policy, {Duration(budget), Duration(budget)}).is_admitted;
}

TEST(Admission, CountsTheBlockingByASlice) {
  const std::vector<Demand> tasks = {task_of(10, 7)};
  EXPECT_FALSE(is_admitted(tasks, Policy::earliest_deadline, 4));
  EXPECT_TRUE(is_admitted(tasks, Policy::earliest_deadline, 2));
  EXPECT_FALSE(is_admitted(tasks, Policy::priority, 4));
  EXPECT_TRUE(is_admitted(tasks, Policy::priority, 2));
  EXPECT_FALSE(is_admitted(tasks, Policy::fair, 2));
}

TEST(Admission, DeadlinesFitMoreThanPriorities) {
  const std::vector<Demand> tasks = {task_of(20, 10, 2), task_of(30, 12, 1)};
  EXPECT_TRUE(is_admitted(tasks, Policy::earliest_deadline, 1));
  EXPECT_FALSE(is_admitted(tasks, Policy::strict_priority, 1));
  EXPECT_TRUE(is_admitted({task_of(10, 2.4), task_of(100, 25.4), task_of(200, 80.4)}, Policy::earliest_deadline));
}

TEST(Admission, FramesComeFirstAndOverloadIsNamed) {
  const Demand frame{Duration(16), Duration(16), Duration(5), 0, true};
  EXPECT_TRUE(is_admitted({task_of(10, 2)}, Policy::earliest_deadline));
  EXPECT_FALSE(is_admitted({task_of(10, 2), frame}, Policy::earliest_deadline));
  const Admission overload = test_admission({task_of(10, 6)}, Policy::priority, {Duration(1), Duration(1), 0.5});
  EXPECT_EQ(overload.reason, "the tasks and reservations need 60% of the device, and may have 50%");
}

TEST(FrameClock, PredictsThroughLateMarksAndLapses) {
  FrameClock clock(Duration(16), Duration(4));
  const auto start_after = [&](double now) { return (clock.next(noon + Duration(now)).start - noon).count(); };
  EXPECT_EQ(clock.next(noon).start, never);
  clock.begin(noon);
  EXPECT_EQ(start_after(3), 0);
  clock.end();
  EXPECT_EQ(start_after(3), 16);
  clock.begin(noon + Duration(18));
  EXPECT_NEAR(start_after(23), 32.2, 1e-6);
  clock.begin(noon + Duration(31));
  EXPECT_EQ(start_after(36), 47);
  EXPECT_EQ(start_after(52), 63);
  EXPECT_EQ(clock.next(noon + Duration(200)).start, never);
}

}  // namespace
}  // namespace clslice
