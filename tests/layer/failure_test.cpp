#include <future>
#include <thread>

#include "below.hpp"
#include "fixture.hpp"

namespace {

class Failures : public LayerTest {
 protected:
  /// Its third slice fails.
  cl::Event failing_launch() {
    launch(1).wait();  // The self-test is over by now.
    below::fail_launch_after(2);
    return launch(1);
  }

  cl::Event start_reading(const cl::CommandQueue& on, const std::vector<cl::Event>& waits = {}) {
    cl::Event event;
    on.enqueueReadBuffer(buffer, CL_FALSE, 0, items * sizeof(cl_uint), received_.data(), &waits, &event);
    return event;
  }

  static void expect_failed(const cl::Event& event) {
    EXPECT_EQ(clWaitForEvents(1, &event()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_LT(status_of(event), CL_COMPLETE);
  }

 private:
  Words received_ = zeros;
};

TEST_F(Failures, AFailedSliceFailsTheLaunchsEventWithAWarning) {
  cl::Event event = failing_launch();
  std::promise<cl_int> told;
  event.setCallback(
      CL_COMPLETE,
      [](cl_event, cl_int status, void* promise) { static_cast<std::promise<cl_int>*>(promise)->set_value(status); },
      &told);
  EXPECT_EQ(clWaitForEvents(1, &event()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(told.get_future().get(), CL_OUT_OF_RESOURCES);
  ASSERT_EQ(seen().warnings.size(), 1U);
  EXPECT_NE(seen().warnings[0].find("kernel 'mix_in' failed with"), std::string::npos);
}

TEST_F(Failures, TheNextBlockingCallReportsItOnce) {
  failing_launch();
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
  failing_launch();
  EXPECT_THROW(read(), cl::Error);
  failing_launch();
  EXPECT_THROW(queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(cl_uint)), cl::Error);
}

TEST_F(Failures, AReadThatDoesNotBlockFailsBehindAFailedSlice) {
  failing_launch();
  expect_failed(start_reading(queue));
}

TEST_F(Failures, AReadFailsBehindAFailedLaunchThatHasNoEvent) {
  launch(1).wait();
  below::fail_launch_after(2);
  launch_without_event(1);
  expect_failed(start_reading(queue));
}

TEST_F(Failures, AReadInAnotherQueueFailsIfItWaitsForTheFailedLaunch) {
  const cl::CommandQueue other(context);
  expect_failed(start_reading(other, {failing_launch()}));
}

TEST_F(Failures, AReadFailsIfTheLaunchThatItWaitsForHasFailedAlready) {
  const cl::CommandQueue other(context);
  const cl::Event failed = failing_launch();
  expect_failed(failed);
  expect_failed(start_reading(other, {failed}));
}

TEST_F(Failures, ReadsSucceedAgainOnceTheFailureHasBeenReported) {
  failing_launch();
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  const cl::Event reading = start_reading(queue);
  EXPECT_EQ(clWaitForEvents(1, &reading()), CL_SUCCESS);
  EXPECT_EQ(status_of(reading), CL_COMPLETE);
}

TEST_F(Failures, AfterAFailedFlushNothingStartsUntilThatSliceHasEnded) {
  launch(1).wait();
  below::start_counting();
  below::fail_flush_after(2);
  const cl::Event failing = launch(2);
  // The driver could order a command on the launch's own buffer by itself, so this one has another.
  cl_uint word = 0;
  const cl::Buffer witness(context, CL_MEM_USE_HOST_PTR, sizeof word, &word);
  cl::Event behind;
  queue.enqueueFillBuffer(witness, 1U, 0, sizeof word, nullptr, &behind);
  queue.flush();
  EXPECT_TRUE(eventually([] { return below::counts().failed_flushes > 0; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // It gives a gate that opens early the time to show.
  EXPECT_GT(status_of(behind), CL_RUNNING);

  below::release_held_launch();
  expect_failed(failing);
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_LE(status_of(behind), CL_COMPLETE);
}

TEST_F(Failures, ALaunchBehindAFailedUserEventDoesNotRun) {
  cl::UserEvent later(context);
  const cl::Event event = launch(cl::CommandQueue(context), kernel, buffer, 1, items, {later});
  later.setStatus(-1);
  clWaitForEvents(1, &event());
  EXPECT_LT(status_of(event), CL_COMPLETE);
  EXPECT_EQ(read(), zeros);
  expect_sliced(0);
}

TEST_F(Failures, NorDoesALaunchThatWaitsForThatOne) {
  for (const cl_command_queue_properties order : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const cl::CommandQueue own(context, order);
    cl::UserEvent later(context);
    const cl::Event first = launch(own, kernel, buffer, 1, items, {later});
    const cl::Event second = launch(own, kernel, buffer, 2, items, {first});
    later.setStatus(-1);
    for (const cl::Event& event : {first, second}) {
      EXPECT_EQ(clWaitForEvents(1, &event()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
      EXPECT_LT(status_of(event), CL_COMPLETE);
    }
    EXPECT_EQ(read(), zeros);
  }
}

}  // namespace
