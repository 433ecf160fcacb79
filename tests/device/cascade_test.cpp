// Stopping a pipeline: cancelling a queue, and the option cascade.

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class Pipelines : public DeviceTest {
 protected:
  void SetUp() override { REQUIRE_ASYNCHRONY(); }

  void turn_on_cascade() {
    Options options = forcing_options();
    options.set("cascade", "on");
    restart(options);
  }

  Job append(const cl::CommandQueue& on, cl_uint digit, const WaitList& wait_list = {}) {
    return dispatcher().submit(on, basic_kernel("append"), {}, 7 * group_items, group_items, {out, digit}, wait_list);
  }

  static void expect_never_ran(const Job& job, JobStatus status) {
    ASSERT_TRUE(eventually([&] { return job.status() >= JobStatus::completed; }));
    EXPECT_EQ(job.status(), status);
    EXPECT_EQ(job.statistics().slices, 0U);
  }

  static constexpr std::chrono::nanoseconds at_once{1};
  const cl::Buffer out = zeros(7);
  const cl::CommandQueue other{context, device};
};

TEST_F(Pipelines, ByDefaultTheNextStageRuns) {
  const Job first = submit_endless(queue);
  const Job second = append(queue, 2);
  first.cancel();
  expect_sliced(second);
}

TEST_F(Pipelines, CancellingAQueueEndsAllItsJobsAndNoOthers) {
  const Job elsewhere = submit_endless(other);
  const Job first = submit_endless(queue);
  for (int dropped = 0; dropped < 40; ++dropped) append(queue, 2);
  const Job last = dispatcher().copy(queue, zeros(7), out, 7 * sizeof(cl_uint));
  ASSERT_TRUE(eventually([&] { return first.statistics().slices != 0; }));

  dispatcher().cancel(queue);
  const auto slices = first.statistics().slices;
  expect_sliced(append(queue, 3));
  EXPECT_THAT(download(out), Each(3U));
  EXPECT_EQ(first.status(), JobStatus::cancelled);
  EXPECT_LE(first.statistics().slices, slices + 32);  // The most that the driver is given at a time.
  expect_never_ran(last, JobStatus::cancelled);
  EXPECT_LT(elsewhere.status(), JobStatus::completed);
  dispatcher().cancel(other);
  expect_refused([&] { dispatcher().cancel(cl::CommandQueue()); }, CL_INVALID_COMMAND_QUEUE, {"queue is empty"});
}

TEST_F(Pipelines, ACancellationCascadesAlongQueuesAndWaitLists) {
  turn_on_cascade();
  const Job first = submit_endless(queue);
  const Job second = append(queue, 2);
  const Job third = append(other, 3, {second.event()});
  const Job fourth = append(other, 4);
  first.cancel();

  // Starting over needs no wait.
  const Job again = append(queue, 5);
  const Job after_that = append(other, 6, {again.event()});
  expect_sliced(after_that);
  EXPECT_THAT(download(out), Each(56U));
  for (const Job& job : {second, third, fourth}) expect_never_ran(job, JobStatus::cancelled);
}

TEST_F(Pipelines, JobsInFrontOfACancelledOneRunOn) {
  turn_on_cascade();
  cl::UserEvent start(context);
  const Job first = append(queue, 1, {start});
  const Job second = append(queue, 2);
  const Job third = append(queue, 3);
  second.cancel();
  start.setStatus(CL_COMPLETE);
  EXPECT_THAT(download(out), Each(1U));
  expect_never_ran(third, JobStatus::cancelled);
}

TEST_F(Pipelines, AnEventKeepsItsCancellationAfterItsJobIsGone) {
  turn_on_cascade();
  cl::Event event;
  {
    const Job job = submit_endless(queue);
    event = job.event();
    job.cancel();
    job.wait();
  }
  for (int count = 0; count < 20; ++count) append(queue, 0).wait();
  expect_never_ran(append(other, 1, {event}), JobStatus::cancelled);
}

TEST_F(Pipelines, AFailureCascadesUntilTheProgramKnowsOfIt) {
  turn_on_cascade();
  const Job first = submit_endless(queue);
  const Job second = append(queue, 2);
  first.set_time_limit(at_once);
  queue.finish();

  const Job third = append(queue, 3);
  EXPECT_THAT([&] { third.wait(); }, ::testing::ThrowsMessage<Error>(HasSubstr("a job that it depends on has failed")));
  expect_never_ran(second, JobStatus::failed);
  expect_sliced(append(queue, 4));
  expect_never_ran(append(queue, 5, {first.event()}), JobStatus::failed);
  EXPECT_THAT(download(out), Each(4U));
}

// A driver soon gives a new queue the address of one that was released.
TEST_F(Pipelines, ANewQueueInheritsNoFailure) {
  turn_on_cascade();
  const auto new_queues = [&] {
    std::vector<cl::CommandQueue> queues(32);
    for (cl::CommandQueue& one : queues) one = cl::CommandQueue(context, device);
    return queues;
  };
  for (const cl::CommandQueue& one : new_queues()) {
    submit_endless(one).set_time_limit(at_once);
    one.finish();
  }
  for (const cl::CommandQueue& one : new_queues()) expect_sliced(append(one, 0));
}

TEST_F(Pipelines, CancellingAJobThatHasEndedStopsNothing) {
  turn_on_cascade();
  const Job first = append(queue, 1);
  first.wait();
  first.cancel();
  for (cl_uint digit = 2; digit < 6; ++digit) append(queue, digit, {first.event()});
  EXPECT_THAT(download(out), Each(12345U));
}

TEST_F(Pipelines, InAnOutOfOrderQueueOnlyWaitListsCount) {
  if ((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) GTEST_SKIP();
  turn_on_cascade();
  const cl::CommandQueue unordered(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl::UserEvent start(context);
  const Job first = submit_endless(unordered);
  const Job dependant = append(unordered, 1, {first.event()});
  const Job independent = append(unordered, 2, {start});
  first.cancel();
  start.setStatus(CL_COMPLETE);
  unordered.finish();
  expect_never_ran(dependant, JobStatus::cancelled);
  expect_sliced(independent);
}

}  // namespace
}  // namespace clslice::testing
