#include <cmath>
#include <future>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

TEST_F(CApi, AJobKeepsItsOrderAndItsArguments) {
  cl::Event first;
  appender.setArg(0, out);
  appender.setArg(1, 1U);
  EXPECT_OK(enqueue(queue, appender, groups, &first));
  append(queue, 2);
  EXPECT_THAT(download(out), Each(12U));

  EXPECT_OK(clslice_wait(first(), 0));
  const clslice_progress done = progress(first);
  EXPECT_EQ(done.state, CLSLICE_STATE_COMPLETED);
  EXPECT_EQ(done.fraction, 1);
  EXPECT_EQ(done.finished_groups, groups);
  EXPECT_GE(statistics(first).slices, groups / 4);
  EXPECT_STREQ(statistics(first).whole_reason, "");
  EXPECT_EQ(first.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_NDRANGE_KERNEL});
  for (const auto control : {clslice_pause, clslice_cancel, clslice_resume}) EXPECT_OK(control(first()));
  EXPECT_EQ(progress(first).state, CLSLICE_STATE_COMPLETED);
}

TEST_F(CApi, AJobPausesResumesAndIsCancelled) {
  const cl::Event job = start_endless();
  EXPECT_OK(clslice_pause(job()));
  while (progress(job).state != CLSLICE_STATE_PAUSED) std::this_thread::yield();
  const auto at_pause = progress(job).finished_groups;
  expect_error(clslice_wait(job(), 5), CLSLICE_TIMED_OUT, "not ended");
  EXPECT_EQ(progress(job).finished_groups, at_pause);

  EXPECT_OK(clslice_resume(job()));
  while (progress(job).finished_groups == at_pause) std::this_thread::yield();
  const cl::Event next = append(queue, 2);
  EXPECT_EQ(progress(next).state, CLSLICE_STATE_QUEUED);
  EXPECT_OK(clslice_cancel(job()));
  expect_error(clslice_wait(job(), -1), CLSLICE_CANCELLED, "work-groups finished");
  int32_t state = -1;
  EXPECT_OK(clslice_get_state(job(), &state));
  EXPECT_EQ(state, CLSLICE_STATE_CANCELLED);
  EXPECT_THAT(download(out), Each(2U));
}

TEST_F(CApi, AnEventThatIsNoJobAnswersByTheDriver) {
  const cl::Event direct = learn_short_launch();
  EXPECT_OK(clslice_wait(direct(), 0));
  EXPECT_EQ(progress(direct).fraction, 1);
  EXPECT_THAT(statistics(direct).whole_reason, HasSubstr("straight to the driver"));

  cl::UserEvent user(context);
  const std::vector<cl::Event> wait_list{user};
  cl::Event marker;
  queue.enqueueMarkerWithWaitList(&wait_list, &marker);
  EXPECT_OK(clslice_cancel(marker()));
  EXPECT_EQ(clslice_wait(marker(), 2), CLSLICE_TIMED_OUT);
  EXPECT_EQ(clslice_wait(user(), 0), CLSLICE_TIMED_OUT);
  EXPECT_EQ(progress(marker).state, CLSLICE_STATE_QUEUED);
  EXPECT_EQ(progress(marker).fraction, 0);
  user.setStatus(CL_COMPLETE);
  EXPECT_OK(clslice_wait(marker(), 60000));
}

TEST_F(CApi, AnExemptQueueHasOnlyTheJobsThatAreAskedFor) {
  EXPECT_OK(clslice_set_exempt(queue(), 1));
  EXPECT_EQ(progress(append(queue, 1)).is_job, 0);
  cl::Event asked;
  EXPECT_OK(enqueue(queue, appender, groups, &asked));
  EXPECT_EQ(progress(asked).is_job, 1);
  EXPECT_OK(clslice_set_exempt(queue(), 0));
  EXPECT_EQ(progress(append(queue, 2)).is_job, 1);
  EXPECT_THAT(download(out), Each(112U));
}

TEST_F(CApi, CancellingAQueueStopsItsShortLaunchesToo) {
  learn_short_launch();
  const cl::Event first = start_endless();
  const std::array later{append(queue, 1), append(queue, 2, 1)};
  EXPECT_OK(enqueue(queue, appender, groups));
  EXPECT_OK(clslice_cancel_queue(queue()));
  const auto slices = statistics(first).slices;
  append(queue, 3);
  EXPECT_THAT(download(out), Each(3U));
  EXPECT_LE(statistics(first).slices, slices + 32);  // The most that the driver is given at a time.
  for (const cl::Event& event : later) EXPECT_EQ(clslice_wait(event(), 0), CLSLICE_CANCELLED);
}

TEST_F(CApi, ABlockingReadThatIsCancelledSaysSo) {
  std::vector<cl_uint> host(1 << 20);
  const cl::Buffer large = upload(host);
  // It stands in front of the read, so that the read cannot end before a cancellation has found it.
  cl::UserEvent never(context);
  const std::vector<cl::Event> wait_list{never};
  queue.enqueueMarkerWithWaitList(&wait_list);
  auto read = std::async(std::launch::async, [&] {
    return clEnqueueReadBuffer(queue(), large(), CL_TRUE, 0, host.size() * sizeof(cl_uint), host.data(), 0, nullptr,
                               nullptr);
  });
  while (read.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) clslice_cancel_queue(queue());
  EXPECT_EQ(read.get(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  never.setStatus(CL_COMPLETE);
}

TEST_F(CApi, ACancellationCascadesToAnyNumberOfShortLaunches) {
  learn_short_launch();
  EXPECT_OK(clslice_set_option("cascade", "on"));
  const cl::CommandQueue other(context, device);
  const cl::Event first = start_endless();
  cl::Event last;
  for (int count = 0; count < 50; ++count) last = append(queue, 1, 1);
  const cl::Event elsewhere = append(other, 2, 1, {last});
  EXPECT_OK(clslice_cancel(first()));
  EXPECT_EQ(clslice_wait(elsewhere(), -1), CLSLICE_CANCELLED);
  append(queue, 3);
  EXPECT_THAT(download(out), Each(3U));
  EXPECT_EQ(clslice_wait(append(other, 4, 1, {first})(), -1), CLSLICE_CANCELLED);
}

TEST_F(CApi, AFailureIsReportedAndCascades) {
  EXPECT_OK(clslice_set_option("cascade", "on"));
  const cl::Event first = start_endless();
  const cl::Event second = append(queue, 2);
  expect_error(clslice_set_time_limit(first(), 0), CLSLICE_BAD_INPUT, "above zero");
  EXPECT_OK(clslice_set_time_limit(first(), 1e-6));
  expect_error(clslice_wait(second(), -1), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "depends on has failed");
  expect_error(clslice_wait(first(), -1), CLSLICE_FAILURE, "time limit");
  EXPECT_EQ(progress(first).state, CLSLICE_STATE_FAILED);
  EXPECT_THAT(clslice_next_warning(), HasSubstr("time limit"));
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);

  EXPECT_OK(clslice_wait(append(queue, 3)(), -1));
  EXPECT_THAT(download(out), Each(3U));
}

TEST_F(CApi, StructsOfOtherSizesAreFilledAsFarAsTheyGo) {
  const cl::Event event = append(queue, 1);
  event.wait();
  std::array<clslice_progress, 2> room{};
  room[0].total_groups = room[1].total_groups = 77;
  EXPECT_OK(clslice_get_progress(event(), room.data(), offsetof(clslice_progress, total_groups)));
  EXPECT_EQ(room[0].finished_groups, groups);
  EXPECT_EQ(room[0].total_groups, 77U);
  EXPECT_OK(clslice_get_progress(event(), room.data(), sizeof room));
  EXPECT_EQ(room[1].total_groups, 0U);
}

TEST_F(CApi, BadCallsAreRefused) {
  const cl::Event event = append(queue, 1);
  clslice_progress unused{};
  expect_error(clslice_get_progress(nullptr, &unused, sizeof unused), CL_INVALID_EVENT, "the event is null");
  expect_error(clslice_get_progress(event(), nullptr, sizeof unused), CLSLICE_BAD_INPUT, "null");
  expect_error(clslice_get_progress(event(), &unused, 0), CLSLICE_BAD_INPUT, "sizeof");
  expect_error(clslice_get_state(event(), nullptr), CLSLICE_BAD_INPUT, "null");
  expect_error(clslice_wait(event(), std::nan("")), CLSLICE_BAD_INPUT, "not a number");
  expect_error(clslice_cancel_queue(nullptr), CL_INVALID_COMMAND_QUEUE, "null");

  const Rig other;
  const std::size_t ten = 10;
  const std::size_t three = 3;
  expect_error(enqueue(cl::CommandQueue(), appender, 1), CL_INVALID_COMMAND_QUEUE, "null");
  expect_error(enqueue(queue, cl::Kernel(), 1), CL_INVALID_KERNEL, "null");
  expect_error(enqueue(other.queue, appender, 1), CL_INVALID_CONTEXT, "different contexts");
  expect_error(enqueue(queue, cl::Kernel(program, "append"), 1), CL_INVALID_KERNEL_ARGS, "argument 0");
  expect_error(clslice_enqueue_nd_range_kernel(queue(), appender(), 1, nullptr, &ten, &three, 0, nullptr, nullptr),
               CL_INVALID_WORK_GROUP_SIZE, "not a multiple");
  expect_error(clslice_enqueue_nd_range_kernel(queue(), appender(), 4, nullptr, &ten, nullptr, 0, nullptr, nullptr),
               CL_INVALID_WORK_DIMENSION, "dimensions");
  expect_error(clslice_enqueue_nd_range_kernel(queue(), appender(), 1, nullptr, &ten, nullptr, 1, nullptr, nullptr),
               CL_INVALID_EVENT_WAIT_LIST, "wait list");
  std::thread([] { EXPECT_STREQ(clslice_last_error(), ""); }).join();
  EXPECT_THAT(download(out), Each(1U));
}

}  // namespace
}  // namespace clslice::testing
