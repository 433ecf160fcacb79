// The profile's most_gates, with gate_limit.toml: an enqueue waits for room, but never for ever.

#include <future>

#include "below.hpp"
#include "fixture.hpp"

namespace {

class GateLimit : public LayerTest {
 protected:
  static constexpr cl_uint many_launches = 40;

  void SetUp() override {
    const char* limit = std::getenv("MOST_GATES");
    if (limit == nullptr) GTEST_SKIP() << "the profile has no limit";
    most_gates = std::stoi(limit);
    launch(queue, kernel, make_buffer(), 0).wait();  // The test of gates makes eight.
    below::start_counting();
  }

  /// A hold is released just before its gate opens, so the next gate may be made in between.
  void expect_limit_kept() const {
    EXPECT_GT(below::counts().user_events, 2 * most_gates);
    EXPECT_LE(below::counts().most_unset_user_events, most_gates + 1);
  }

  /// Returns what they make of `data`.
  Words launch_many(Words data, cl_uint count = many_launches) {
    for (cl_uint salt = 0; salt < count; ++salt) {
      launch(salt);
      data = mixed(std::move(data), salt);
    }
    return data;
  }

  int most_gates = 0;
};

TEST_F(GateLimit, IsKeptAmongLaunchesWithEvents) {
  const Words expected = launch_many(zeros);
  EXPECT_EQ(read(), expected);
  expect_limit_kept();
}

TEST_F(GateLimit, IsKeptWhenOtherCommandsMakeTheGates) {
  const cl::Buffer other = make_buffer();
  Words expected = zeros;
  for (cl_uint salt = 0; salt < many_launches; ++salt) {
    launch_without_event(salt);
    launch_without_event(salt);
    queue.enqueueMigrateMemObjects({other}, 0);
    expected = mixed(mixed(std::move(expected), salt), salt);
  }
  EXPECT_EQ(read(), expected);
  expect_limit_kept();
}

TEST_F(GateLimit, IsKeptAmongBatches) {
  constexpr int short_launches = 3000;
  for (int i = 0; i < 3; ++i) launch(queue, kernel, make_buffer(), 1, few_items).wait();
  clslice::Options options;
  options.budget = std::chrono::milliseconds(2);
  clslice::intercept(options);
  Words expected = zeros;
  for (int i = 0; i < short_launches; ++i) {
    launch(1, few_items);
    expected = mixed(std::move(expected), 1, few_items);
  }
  EXPECT_EQ(read(), expected);
  options.budget = std::chrono::milliseconds(200);
  clslice::intercept(options);
  expect_limit_kept();
}

TEST_F(GateLimit, SeveralThreadsCanWaitAtIt) {
  constexpr int threads = 3;
  const auto launch_and_read = [&] {
    cl::Kernel own = kernel_of(program);
    const cl::Buffer data = make_buffer();
    Words expected = zeros;
    for (cl_uint salt = 0; salt < many_launches; ++salt) {
      launch(queue, own, data, salt);
      expected = mixed(std::move(expected), salt);
    }
    return read(data) == expected;
  };
  std::vector<std::future<bool>> results(threads);
  for (auto& result : results) result = std::async(std::launch::async, launch_and_read);
  for (auto& result : results) EXPECT_TRUE(result.get());
  EXPECT_LE(below::counts().most_unset_user_events, most_gates + 3 * threads);
}

// Every launch there gets a gate as soon as another kind of command follows.
TEST_F(GateLimit, IsKeptInAnOutOfOrderQueue) {
  const cl::CommandQueue unordered(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::vector<cl::Buffer> buffers;
  while (buffers.size() < many_launches) buffers.push_back(make_buffer());
  for (const cl::Buffer& each : buffers) launch_without_event(unordered, kernel, each, 1);
  unordered.enqueueBarrierWithWaitList();
  for (const cl::Buffer& each : buffers) launch(unordered, kernel, each, 2);
  unordered.finish();
  for (const cl::Buffer& each : buffers) EXPECT_EQ(read(each), mixed(mixed(zeros, 1), 2));
  expect_limit_kept();
}

TEST_F(GateLimit, IsLiftedWhileTheProgramHasAUserEventToSet) {
  cl::UserEvent later(context);
  launch(7, items, {later});
  const Words expected = launch_many(mixed(zeros, 7));
  later.setStatus(CL_COMPLETE);
  EXPECT_EQ(read(), expected);
}

TEST_F(GateLimit, GivesWayIfOnlyTheWaitingThreadCanOpenTheGates) {
  clslice::Dispatcher dispatcher;
  cl::UserEvent paused(context);
  const clslice::Job job = dispatcher.submit(queue, kernel, {}, items, group_size, {buffer, 7U}, {paused});
  job.pause();
  paused.setStatus(CL_COMPLETE);
  const Words expected = launch_many(mixed(zeros, 7), static_cast<cl_uint>(most_gates) + 2);
  job.resume();
  EXPECT_EQ(read(), expected);
  EXPECT_GT(below::counts().most_unset_user_events, most_gates + 2);
}

}  // namespace
