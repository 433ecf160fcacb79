#include <malloc.h>

#include <random>

#include "fixture.hpp"

namespace {

class Streams : public LayerTest {
 protected:
  Streams() { learn(); }

  /// A launch is short only once it has been timed, and its first run may include a compile.
  void learn() {
    for (int i = 0; i < 3; ++i) launch(queue, kernel, make_buffer(), 1, few_items).wait();
  }
};

TEST_F(Streams, ShortLaunchesOfKnownCostGoToTheDriverInBatches) {
  const std::size_t slices_before = seen().slices;
  clslice::Options tight;
  tight.budget = std::chrono::milliseconds(20);
  clslice::intercept(tight);
  Words expected = zeros;
  for (int i = 0; i < 10000; ++i) {
    launch(1, few_items);
    expected = mixed(std::move(expected), 1, few_items);
  }
  launch(1).wait();  // Its turn comes after theirs.
  tight.budget = std::chrono::milliseconds(200);
  clslice::intercept(tight);
  EXPECT_EQ(read(), mixed(expected, 1));
  EXPECT_GT(seen().batches, 0U);
  EXPECT_LT(seen().slices - slices_before, 5000U);
}

TEST_F(Streams, ABlockedQueueDoesNotHoldUpAnother) {
  const cl::CommandQueue other(context);
  const cl::Buffer other_buffer = make_buffer();
  cl::UserEvent later(context);
  const std::vector<cl::Event> waits{later};
  launch(1, few_items);
  queue.enqueueBarrierWithWaitList(&waits);
  launch(1, few_items);
  launch(1, few_items, waits);
  launch(other, kernel, other_buffer, 1).wait();
  later.setStatus(CL_COMPLETE);
  EXPECT_EQ(read(), mixed(mixed(mixed(zeros, 1, few_items), 1, few_items), 1, few_items));
}

TEST_F(Streams, AnyMixOfLaunchesAndCommandsOnTwoQueuesKeepsItsOrder) {
  const cl::CommandQueue queues[] = {queue, cl::CommandQueue(context)};
  clslice::Dispatcher dispatcher;
  std::mt19937 random(7);
  Words expected = zeros;
  std::vector<cl::Event> last;
  for (std::size_t step = 0, at = 0; step < 600; ++step) {
    const auto choice = static_cast<cl_uint>(random() % 16);
    const cl_uint salt = 1000 + choice;
    if (choice == 0) {
      queues[at].enqueueMarkerWithWaitList(nullptr, &last.emplace_back());
      queues[at].flush();
      at = 1 - at;
      queues[at].enqueueBarrierWithWaitList(&last);
      last.clear();
    } else if (choice == 1) {
      queues[at].enqueueFillBuffer(buffer, salt, 0, sizeof salt);
      expected[0] = salt;
    } else if (choice == 2) {
      dispatcher.submit(queues[at], kernel, {}, items, group_size, {buffer, salt});
      expected = mixed(expected, salt);
    } else {
      const std::size_t count = choice < 7 ? items : few_items;
      launch(queues[at], kernel, buffer, salt, count);
      expected = mixed(expected, salt, count);
    }
  }
  queues[1].finish();
  EXPECT_EQ(read(), expected);
}

TEST_F(Streams, AnExemptQueueIsLeftAlone) {
  const std::size_t slices_before = seen().slices;
  clslice::exempt(queue);
  launch(1);
  EXPECT_EQ(read(), mixed(zeros, 1));
  EXPECT_EQ(seen().slices, slices_before);
}

using Memory = LayerTest;

TEST_F(Memory, APendingLaunchTakesAtMostAKilobyteOfOursAndGivesItBack) {
  const auto heap = [] { return static_cast<double>(mallinfo2().uordblks); };
  if (heap() == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  if (is_on("NVIDIA")) GTEST_SKIP() << "its enqueue blocks when the queue is this deep";
  constexpr int count = 2000;
  const auto bytes_each = [&](const auto& enqueue) {
    cl::UserEvent later(context);
    launch(1, items, {later});
    const double before = heap();
    for (int i = 0; i < count; ++i) enqueue();
    const double pending = (heap() - before) / count;
    later.setStatus(CL_COMPLETE);
    return pending;
  };
  // What the driver keeps for a launch that is held: a user event and a barrier.
  std::vector<cl::Event> gates;
  gates.reserve(count);
  const double drivers = bytes_each(
      [&] { clEnqueueBarrierWithWaitList(queue(), 1, &gates.emplace_back(cl::UserEvent(context))(), nullptr); });
  for (const cl::Event& gate : gates) clSetUserEventStatus(gate(), CL_COMPLETE);
  gates.clear();
  queue.finish();

  const double at_rest = heap();
  EXPECT_LE(bytes_each([&] { launch(1); }) - drivers, 1024);
  queue.finish();
  EXPECT_LE((heap() - at_rest) / count, 64);
}

}  // namespace
