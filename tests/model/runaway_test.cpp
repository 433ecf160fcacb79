// Time limits, and slices that do not return.
#include "figures.hpp"

namespace clslice::sim {
namespace {

/// Quick, but for one group.
KernelCode stuck_at_group_3000(Duration time) {
  return {[time](const Group& group, const ArgumentBytes&) { return group.id[0] == 3000 ? time : Duration(0.1); }};
}

bool gate_is_open(const Launched& launch) { return execution_status(launch.job->gate()) == CL_COMPLETE; }

TEST(Runaway, AJobFailsAtItsLimitOfDeviceTime) {
  for (const KernelCode& code : {quick_kernel(), marked_loop(Duration(0.001), Count{1} << 60U)}) {
    Machine machine;
    const Launched launch = machine.submit(machine.add_kernel("k", code), lasting(500));
    launch.job->set_time_limit(Duration(100));
    launch.job->set_paused(true);
    machine.run_for(Duration(300));
    launch.job->set_paused(false);
    machine.wait(launch);
    ASSERT_EQ(launch.job->status(), JobStatus::failed);
    EXPECT_CONTAINS(launch.job->error()->what(), "time limit of 100 ms");
    EXPECT_NEAR(machine.driver.cores.busy_time().count(), 104, 5);
    EXPECT_TRUE(gate_is_open(launch));
  }
}

TEST(Runaway, ALimitFailsAStuckJobAndItsQueueWaitsForTheSlice) {
  Machine machine;
  const Launched launch = machine.submit(machine.add_kernel("k", stuck_at_group_3000(Duration(1500))), lasting(50));
  launch.job->set_time_limit(Duration(500));
  int ends = 0;
  launch.job->on_end([&] { ++ends; });
  machine.wait(launch);
  EXPECT_NEAR(machine.age().count(), 500, 10);
  EXPECT_CONTAINS(launch.job->error()->what(), "still running");
  EXPECT_FALSE(gate_is_open(launch));
  machine.run_for(Duration(1100));
  EXPECT_TRUE(gate_is_open(launch));
  EXPECT_EQ(launch.job->status(), JobStatus::failed);
  EXPECT_EQ(ends, 1);
}

TEST(Runaway, AnOverrunIsReportedOnceWhileItRuns) {
  for (const bool is_under_layer : {false, true}) {
    Machine machine;
    cl_kernel kernel = machine.add_kernel("spinner", stuck_at_group_3000(Duration(9000)));
    const Launched launch = is_under_layer ? machine.stream(kernel, lasting(50)) : machine.submit(kernel, lasting(50));
    machine.run_for(Duration(1900));
    EXPECT_EQ(machine.warnings.size(), 0U);
    machine.run_for(Duration(200));
    ASSERT_EQ(machine.warnings.size(), 1U);
    EXPECT_CONTAINS(machine.warnings[0], "kernel 'spinner' has been running work-groups ");
    EXPECT_CONTAINS(machine.warnings[0], " of 8000 for 2");
    machine.run_for(Duration(6000));
    EXPECT_EQ(machine.warnings.size(), 1U);
    machine.wait(launch);
    EXPECT_TRUE(launch.ran_once());
  }
}

TEST(Runaway, ASlowCompileIsNoOverrun) {
  sim::Setup setup;
  setup.hardware.lazy_compile = Duration(4000);
  Machine machine(setup);
  const Launched launch = machine.submit(machine.add_kernel("k", quick_kernel()), lasting(20));
  launch.job->set_time_limit(Duration(100));
  machine.wait(launch);
  EXPECT_EQ(launch.job->status(), JobStatus::completed);
  EXPECT_EQ(machine.warnings, std::vector<std::string>{});
}

// A CPU device stands still with its process, and its timestamps go on.
TEST(Runaway, TimeForWhichTheProcessIsStoppedIsNoOverrun) {
  Machine machine;
  const Launched launch = machine.submit(machine.add_kernel("k", stuck_at_group_3000(Duration(12'000))), lasting(50));
  launch.job->set_time_limit(Duration(1000));
  machine.run_for(Duration(100));
  machine.suspend_for(Duration(11'900));
  machine.runtime().close();
  machine.wait(launch);
  EXPECT_EQ(launch.job->status(), JobStatus::completed);
  for (const std::string& warning : machine.warnings) EXPECT_EQ(warning.find("has been running"), std::string::npos);
}

TEST(Runaway, ClosingGivesUpOnAStuckDevice) {
  for (const bool is_cancelled : {false, true}) {
    Machine machine;
    const Launched stuck = machine.submit(machine.add_kernel("k", stuck_at_group_3000(Duration(15'000))), lasting(50));
    const Launched behind = machine.submit(machine.add_kernel("q", quick_kernel()), lasting(50));
    machine.run_for(Duration(100));
    if (is_cancelled) stuck.job->cancel();
    machine.runtime().close();
    machine.wait(stuck);
    EXPECT_NEAR(machine.age().count(), is_cancelled ? 2000 : 10'000, 100);
    EXPECT_TRUE(machine.runtime().is_abandoned());
    EXPECT_EQ(stuck.job->status(), JobStatus::failed);
    EXPECT_CONTAINS(behind.job->error()->what(), "did not return");
    EXPECT_FALSE(gate_is_open(stuck));
    machine.run_for(Duration(14'000));
    EXPECT_TRUE(gate_is_open(stuck));
  }
}

}  // namespace
}  // namespace clslice::sim
