// Order and results that must hold on every driver, whether or not a gate can hold its queues.

#include <atomic>

#include "fixture.hpp"

namespace {

using Ordering = LayerTest;

TEST_F(Ordering, FinishReturnsOnlyAfterTheLaunchHasRun) {
  launch_without_event(1);
  queue.finish();
  Words words(items);
  exempt_queue().enqueueReadBuffer(buffer, CL_TRUE, 0, items * sizeof(cl_uint), words.data());
  EXPECT_EQ(words, mixed(zeros, 1));
  expect_sliced();
}

TEST_F(Ordering, CommandsThatDoNotBlockStayBetweenTheLaunches) {
  const cl::Buffer copy = make_buffer();
  Words after_second(items);
  launch_without_event(1);
  queue.enqueueCopyBuffer(buffer, copy, 0, 0, items * sizeof(cl_uint));
  launch_without_event(2);
  queue.enqueueReadBuffer(buffer, CL_FALSE, 0, items * sizeof(cl_uint), after_second.data());
  queue.enqueueFillBuffer(buffer, 5U, 0, items * sizeof(cl_uint));
  launch_without_event(3);
  EXPECT_EQ(read(), mixed(Words(items, 5), 3));
  EXPECT_EQ(read(copy), mixed(zeros, 1));
  EXPECT_EQ(after_second, mixed(mixed(zeros, 1), 2));
  expect_sliced(3);
}

TEST_F(Ordering, AMarkerEndsAfterTheLaunchInFrontOfIt) {
  launch_without_event(1);
  std::vector<cl::Event> marker(1);
  queue.enqueueMarkerWithWaitList(nullptr, marker.data());
  queue.flush();
  Words words(items);
  cl::CommandQueue(context).enqueueReadBuffer(buffer, CL_TRUE, 0, items * sizeof(cl_uint), words.data(), &marker);
  EXPECT_EQ(words, mixed(zeros, 1));
  expect_sliced();
}

TEST_F(Ordering, ALaunchsEventOrdersAnotherQueueAndCallsBack) {
  std::atomic<int> callbacks{0};
  cl::Event first = launch(1);
  first.setCallback(
      CL_COMPLETE, [](cl_event, cl_int, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &callbacks);
  queue.flush();
  const cl::CommandQueue other(context);
  launch(other, kernel, buffer, 2, items, {first}).wait();
  EXPECT_EQ(status_of(first), CL_COMPLETE);
  EXPECT_EQ(first.getInfo<CL_EVENT_COMMAND_TYPE>(), cl_command_type{CL_COMMAND_NDRANGE_KERNEL});
  EXPECT_EQ(read(), mixed(mixed(zeros, 1), 2));
  EXPECT_TRUE(eventually([&] { return callbacks == 1; }));
  expect_sliced(2);
}

TEST_F(Ordering, ALaunchMayWaitForAUserEventThatItsThreadSetsLater) {
  cl::UserEvent later(context);
  const cl::Event first = launch(1, items, {later});
  launch_without_event(2);
  EXPECT_GT(status_of(first), CL_COMPLETE);
  later.setStatus(CL_COMPLETE);
  first.wait();
  EXPECT_EQ(read(), mixed(mixed(zeros, 1), 2));

  const std::size_t slices_so_far = seen().slices;
  launch(3).wait();
  EXPECT_EQ(read(), mixed(mixed(mixed(zeros, 1), 2), 3));
  EXPECT_GE(seen().slices - slices_so_far, is_intercepted() ? slices_each : 0) << "slicing did not resume";
}

TEST_F(Ordering, ALaunchMayStandBehindACommandThatWaitsForAUserEvent) {
  cl::UserEvent later(context);
  const std::vector<cl::Event> waits{later};
  const cl::Buffer copy = make_buffer();
  queue.enqueueFillBuffer(buffer, 5U, 0, items * sizeof(cl_uint), &waits);
  launch_without_event(1);
  queue.enqueueCopyBuffer(buffer, copy, 0, 0, items * sizeof(cl_uint));
  later.setStatus(CL_COMPLETE);
  EXPECT_EQ(read(copy), mixed(Words(items, 5), 1));
}

// The warning comes once in a process, so this needs a new one.
TEST_F(Ordering, OneWarningSaysSoIfGatesFail) {
  const auto exit_with_warning_count = [&] {
    end_this_process_if_it_hangs();
    for (cl_uint salt = 0; salt < 3; ++salt) launch(cl::CommandQueue(context), kernel, buffer, salt).wait();
    std::_Exit(static_cast<int>(seen().warnings.size()));
  };
  EXPECT_EXIT(exit_with_warning_count(), testing::ExitedWithCode(has_working_gates() ? 0 : 1), "");
}

}  // namespace
