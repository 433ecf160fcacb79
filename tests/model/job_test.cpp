// A job's life: order, pause, cancel, failure, and what is left behind.
#include <malloc.h>

#include "driver/commands.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

/// Compares what the job says of each group with what the device did. Returns how many it is unsure of.
Count expect_true_account(const Launched& launch) {
  std::map<GroupStatus, Count> counts;
  for (Count index = 0; index < launch.range.total_groups(); ++index) {
    const Triple group = plain_group(launch.range, index).id;
    const GroupStatus status = launch.job->group_status(group);
    const unsigned runs = launch.runs_of(group);
    ++counts[status];
    if (status == GroupStatus::uncertain ? runs <= 1 : runs == (status == GroupStatus::finished ? 1 : 0)) continue;
    ADD_FAILURE() << "group " << index << " ran " << runs << " times, and has status " << static_cast<int>(status);
    break;
  }
  EXPECT_EQ(launch.job->progress().finished_groups, counts[GroupStatus::finished]);
  return counts[GroupStatus::uncertain];
}

void expect_nothing_left(Machine& machine) {
  machine.close();
  EXPECT_EQ(machine.driver.objects.live(), 0U);
  EXPECT_EQ(machine.driver.objects.bad_handles(), 0U);
}

/// Three dimensions, an offset, and a short group at every edge: 21 x 16 x 11 groups.
constexpr Geometry awkward_range{3, {7, 100'000, 3}, {163, 61, 21}, {8, 4, 2}};

TEST(Job, RunsAnAwkwardRangeOnceAndLeavesNothingBehind) {
  Machine machine;
  {
    const Launched launch = machine.run(machine.add_kernel("k", quick_kernel()), awkward_range);
    EXPECT_EQ(launch.job->status(), JobStatus::completed);
    EXPECT_TRUE(launch.ran_once());
    EXPECT_LE(longest_slice(machine), 4);
  }
  expect_nothing_left(machine);
}

TEST(Job, KeepsItsPlaceInTheProgramsQueue) {
  Machine machine;
  machine.enqueue(machine.add_kernel("a", quick_kernel()), lasting(10));
  machine.submit(machine.add_kernel("b", quick_kernel()), lasting(20));
  machine.enqueue(machine.add_kernel("c", quick_kernel()), lasting(1));
  machine.submit(machine.add_kernel("d", quick_kernel()), lasting(20));
  machine.finish();
  const auto by_name = [](const KernelRun& a, const KernelRun& b) { return a.name < b.name; };
  EXPECT_TRUE(std::is_sorted(machine.log().begin(), machine.log().end(), by_name));
  EXPECT_EQ(machine.log().back().name, "d");
}

TEST(Job, WaitsForItsWaitListAndFailsWithIt) {
  for (const cl_int status : {CL_COMPLETE, CL_OUT_OF_RESOURCES}) {
    Machine machine;
    const auto event = EventHandle::create("a user event", driver().clCreateUserEvent, machine.context());
    const Launched launch =
        machine.submit(machine.add_kernel("k", quick_kernel()), lasting(10), {}, nullptr, {event.get()});
    machine.run_for(Duration(100));
    EXPECT_EQ(launch.job->status(), JobStatus::queued);
    driver().clSetUserEventStatus(event.get(), status);
    machine.wait(launch);
    EXPECT_EQ(launch.job->status(), status == CL_COMPLETE ? JobStatus::completed : JobStatus::failed);
    EXPECT_EQ(machine.log().empty(), status != CL_COMPLETE);
  }
}

TEST(Job, PausesWithinTwoSlicesFreesTheDeviceAndResumes) {
  Machine machine;
  cl_kernel kernel = machine.add_kernel("k", quick_kernel());
  const Launched launch = machine.submit(kernel, lasting(50));
  machine.run_for(Duration(20));
  launch.job->set_paused(true);
  machine.run_for(Duration(8));
  EXPECT_EQ(launch.job->status(), JobStatus::paused);
  EXPECT_EQ(load_over(Duration(100), machine), 0);
  EXPECT_EQ(expect_true_account(launch), 0U);

  machine.wait(machine.submit(kernel, lasting(10), {}, machine.add_queue()));
  launch.job->set_paused(false);
  machine.wait(launch);
  EXPECT_TRUE(launch.ran_once());
}

TEST(Job, ACancelledOneSaysWhichGroupsRanAndFreesItsQueue) {
  for (const double moment : {0.0, 0.3, 5.0, 12.0}) {
    SCOPED_TRACE(moment);
    Machine machine;
    cl_kernel kernel = machine.add_kernel("k", quick_kernel());
    const Launched launch = machine.submit(kernel, awkward_range);
    const Launched next = machine.submit(kernel, groups(16));
    machine.run_for(Duration(moment));
    launch.job->cancel();
    machine.run_for(Duration(8));
    EXPECT_EQ(launch.job->status(), JobStatus::cancelled);
    EXPECT_EQ(execution_status(launch.job->gate()), CL_COMPLETE);
    EXPECT_EQ(expect_true_account(launch), 0U);
    machine.wait(next);
    EXPECT_TRUE(next.ran_once());
  }
}

TEST(Job, ACancelledQueueIsEmptyWithinTwoBudgets) {
  for (const double moment : {0.0, 0.3, 5.0, 7.9, 12.0}) {
    SCOPED_TRACE(moment);
    Machine machine;
    cl_kernel kernel = machine.add_kernel("k", quick_kernel());
    std::vector<Launched> stages;
    for (int stage = 0; stage < 10; ++stage) stages.push_back(machine.submit(kernel, awkward_range));
    machine.run_for(Duration(moment));
    machine.submitter().cancel(machine.queue());
    machine.run_for(Duration(8));
    for (const Launched& stage : stages) EXPECT_EQ(stage.job->status(), JobStatus::cancelled);
    EXPECT_EQ(stages[1].job->statistics().slices, 0U);
  }
}

TEST(Job, AFailedSliceFailsItWithTheCodeAndTheGroupsThatRan) {
  for (const std::size_t slice : {0, 3, 10}) {
    SCOPED_TRACE(slice);
    Machine machine;
    machine.driver.queues.fail_kernel(slice, CL_OUT_OF_RESOURCES);
    cl_kernel kernel = machine.add_kernel("k", quick_kernel());
    const Launched launch = machine.run(kernel, lasting(50));
    ASSERT_EQ(launch.job->status(), JobStatus::failed);
    EXPECT_EQ(launch.job->error()->code(), CL_OUT_OF_RESOURCES);

    Count before = 0;
    for (std::size_t i = 0; i < slice; ++i) before += machine.log()[i].groups;
    EXPECT_CONTAINS(launch.job->error()->what(), std::to_string(before) + " of its 8000 work-groups");
    EXPECT_GE(expect_true_account(launch), machine.log()[slice].groups);
    EXPECT_LE(machine.log().size(), slice + 2);
    EXPECT_TRUE(machine.run(kernel, lasting(10)).ran_once());
  }
}

TEST(Job, AnyOneDriverCallMayFail) {
  for (std::size_t call = 0;; ++call) {
    SCOPED_TRACE(call);
    Machine machine;
    cl_kernel kernel = machine.add_kernel("k", quick_kernel());
    const std::size_t failing = machine.driver.calls + call;
    machine.driver.failing_call = failing;
    try {
      const Launched launch = machine.run(kernel, groups(40));
      machine.driver.failing_call.reset();
      machine.run_for(Duration(5));
      expect_true_account(launch);
      EXPECT_TRUE(launch.job->status() == JobStatus::failed || launch.ran_once());
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), CL_OUT_OF_HOST_MEMORY) << error.what();
    }
    if (machine.driver.calls <= failing) {
      EXPECT_GT(call, 50U);
      break;
    }
    expect_nothing_left(machine);
  }
}

TEST(Job, HostMemoryDoesNotGrowWithGroupsOrSlices) {
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  sim::Setup setup;
  setup.options.max_groups = 1;
  Machine machine(setup);
  machine.driver.queues.keeps_records = false;
  cl_kernel kernel = machine.add_kernel("k", uniform(Duration(0.5)));
  const std::size_t at_start = heap();
  if (at_start == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";

  const Launched launch = machine.submit(kernel, {2, {0, 0, 0}, {1U << 30U, 1U << 20U, 1}});
  machine.run_for(Duration(200));
  const std::size_t early = heap();
  EXPECT_LE(early, at_start + 256'000);
  machine.run_for(Duration(5000));
  EXPECT_GT(launch.job->statistics().slices, 9000U);
  EXPECT_LE(heap(), early + 8000);
}

}  // namespace
}  // namespace clslice::sim
