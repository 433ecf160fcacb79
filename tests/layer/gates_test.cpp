// When clslice puts a user event into the driver, and when it lets a blocking call in. A user event makes NVIDIA's
// driver spin, and a blocking call can hold a lock of ROCm's that the slices need.

#include <future>

#include "below.hpp"
#include "fixture.hpp"

namespace {

class Gates : public LayerTest {
 protected:
  /// Gets the self-tests and the twin's build out of the way.
  Gates() { launch(queue, kernel, make_buffer(), 0).wait(); }

  void expect_no_gate_before(const std::function<void()>& block) {
    below::start_counting(queue());
    for (cl_uint salt = 1; salt <= 3; ++salt) launch_without_event(salt);
    block();
    const DriverCalls calls = below::counts();
    EXPECT_EQ(calls.user_events, 0);
    EXPECT_GE(calls.launches, static_cast<int>(3 * slices_each));
    EXPECT_EQ(calls.launches_before_blocking, calls.launches);
    EXPECT_FALSE(calls.blocked_on_a_launch);
    EXPECT_EQ(read(), after_three_launches);
  }

  const Words after_three_launches = mixed(mixed(mixed(zeros, 1), 2), 3);
};

TEST_F(Gates, AreNotNeededBeforeFinish) {
  expect_no_gate_before([&] { queue.finish(); });
}

TEST_F(Gates, AreNotNeededBeforeAFlushAndFinish) {
  expect_no_gate_before([&] {
    queue.flush();
    queue.finish();
  });
}

TEST_F(Gates, AreNotNeededBeforeABlockingRead) {
  expect_no_gate_before([&] { EXPECT_EQ(read(), after_three_launches); });
}

TEST_F(Gates, AreNotNeededBeforeABlockingWrite) {
  const cl::Buffer other = make_buffer();
  expect_no_gate_before([&] { queue.enqueueWriteBuffer(other, CL_TRUE, 0, sizeof(cl_uint), zeros.data()); });
}

TEST_F(Gates, AreNotNeededBeforeABlockingMap) {
  expect_no_gate_before([&] {
    auto* const mapped =
        static_cast<cl_uint*>(queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, items * sizeof(cl_uint)));
    EXPECT_EQ(Words(mapped, mapped + items), after_three_launches);
    queue.enqueueUnmapMemObject(buffer, mapped);
  });
}

TEST_F(Gates, AreNotNeededForLargeTransfersThatTheProgramWaitsFor) {
  Words words(1U << 20);
  const cl::Buffer large(context, CL_MEM_READ_WRITE, words.size() * sizeof(cl_uint));
  below::start_counting();
  queue.enqueueFillBuffer(large, 7U, 0, words.size() * sizeof(cl_uint));
  queue.enqueueReadBuffer(large, CL_TRUE, 0, words.size() * sizeof(cl_uint), words.data());
  EXPECT_EQ(below::counts().user_events, 0);
  EXPECT_GE(below::counts().transfers, 4);
  EXPECT_TRUE(words == Words(words.size(), 7));
}

TEST_F(Gates, OneIsMadeForACommandThatLinesUpBehindAHeldLaunch) {
  cl::UserEvent later(context);  // It keeps the launch from ending before the copy comes.
  const std::vector<cl::Event> waits{later};
  const cl::Buffer copy = make_buffer();
  queue.enqueueBarrierWithWaitList(&waits);
  below::start_counting();
  launch_without_event(1);
  EXPECT_EQ(below::counts().user_events, 0);
  queue.enqueueCopyBuffer(buffer, copy, 0, 0, items * sizeof(cl_uint));
  EXPECT_EQ(below::counts().user_events, 1);
  later.setStatus(CL_COMPLETE);
  EXPECT_EQ(read(copy), mixed(zeros, 1));
}

TEST_F(Gates, OneIsMadeForAnEventAndABlockingReadStillWaitsOutsideTheDriver) {
  below::start_counting(queue());
  const cl::Event event = launch(1);
  EXPECT_EQ(read(), mixed(zeros, 1));
  const DriverCalls calls = below::counts();
  EXPECT_EQ(calls.user_events, 1);
  EXPECT_EQ(calls.launches_before_blocking, calls.launches);
  EXPECT_FALSE(calls.blocked_on_a_launch);
}

// Mali starts nothing before a flush, so another queue that waits for the gate would wait for ever.
TEST_F(Gates, AreFlushedBeforeABlockingCallSleeps) {
  Words words(1U << 20);
  const cl::Buffer large(context, CL_MEM_READ_WRITE, words.size() * sizeof(cl_uint));
  const std::vector<std::function<void(const cl::Event&)>> blocking_calls{
      [&](const cl::Event& event) { event.wait(); }, [&](const cl::Event&) { queue.finish(); },
      [&](const cl::Event&) { read(); },
      [&](const cl::Event&) {
        queue.enqueueReadBuffer(large, CL_TRUE, 0, words.size() * sizeof(cl_uint), words.data());
      }};
  for (const auto& block : blocking_calls) {
    cl::UserEvent later(context);
    below::start_counting(queue());
    const cl::Event event = launch(1, items, {later});
    auto blocked = std::async(std::launch::async, block, event);
    EXPECT_TRUE(eventually([] { return below::counts().watched_flushes != 0; }));
    later.setStatus(CL_COMPLETE);
    blocked.get();
  }
}

// NVIDIA's driver reads the list only when the gate has opened.
TEST_F(Gates, ACommandBehindOneKeepsItsListOfObjects) {
  using Enqueue = std::function<cl_int(const cl_mem*, cl_event*)>;
  const std::vector<Enqueue> commands{
      [&](auto list, auto event) { return clEnqueueMigrateMemObjects(queue(), 1, list, 0, 0, nullptr, event); },
      [&](auto list, auto event) { return clEnqueueAcquireGLObjects(queue(), 1, list, 0, nullptr, event); },
      [&](auto list, auto event) { return clEnqueueReleaseGLObjects(queue(), 1, list, 0, nullptr, event); }};
  for (const Enqueue& enqueue : commands) {
    for (const bool wants_event : {false, true}) {
      cl::UserEvent later(context);
      launch(1, items, {later});
      cl::Event event;
      cl_mem list = buffer();
      const cl_int status = enqueue(&list, wants_event ? &event() : nullptr);
      list = nullptr;
      EXPECT_TRUE(status == CL_SUCCESS && *static_cast<const cl_mem*>(below::counts().last_object_list) == buffer());
      later.setStatus(CL_COMPLETE);
      queue.finish();
      if (wants_event) {
        EXPECT_EQ(status_of(event), CL_COMPLETE);
      }
    }
  }
}

TEST_F(Gates, AreNotTestedAgain) {
  below::start_counting();
  launch(1).wait();
  EXPECT_LE(below::counts().queues, 1) << "the test makes nine, and slices that overlap may need one";
}

using FirstLaunch = LayerTest;

// The self-tests run once in a process, so this needs a new one.
TEST_F(FirstLaunch, NeedsNoUserEventEither) {
  const auto exit_with_user_event_count = [&] {
    end_this_process_if_it_hangs();
    launch_without_event(1);
    const bool is_sliced_exactly = read() == mixed(zeros, 1) && seen().slices >= slices_each;
    std::_Exit(is_sliced_exactly ? below::counts().user_events : -1);
  };
  EXPECT_EXIT(exit_with_user_event_count(), testing::ExitedWithCode(0), "");
}

}  // namespace
