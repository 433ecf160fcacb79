// Sixteen queues at once, which is more than ROCm has hardware queues. These also run on the model of that driver.

#include <future>

#include "fixture.hpp"

namespace {

constexpr std::size_t queue_count = 16;
constexpr std::size_t data_bytes = items * sizeof(cl_uint);

class ManyQueues : public LayerTest {
 protected:
  /// One queue, with all that only it uses.
  struct Lane {
    cl::CommandQueue queue;
    cl::Kernel kernel;
    cl::Buffer data;
    cl::Buffer copy;
    cl_uint salt;
    Words halfway = Words(items);
    cl::Event last = {};
  };
  using Step = std::function<void(Lane&)>;

  ManyQueues() {
    for (cl_uint i = 0; i < queue_count; ++i)
      lanes.push_back({cl::CommandQueue(context), kernel_of(program), make_buffer(), make_buffer(), 10 * i});
  }

  static void launch_twice(Lane& lane) {
    launch_without_event(lane.queue, lane.kernel, lane.data, lane.salt);
    launch_without_event(lane.queue, lane.kernel, lane.data, lane.salt + 1);
  }

  static void launch_twice_with_events(Lane& lane) {
    launch(lane.queue, lane.kernel, lane.data, lane.salt);
    lane.last = launch(lane.queue, lane.kernel, lane.data, lane.salt + 1);
  }

  static void launch_around_transfers(Lane& lane) {
    launch_without_event(lane.queue, lane.kernel, lane.data, lane.salt);
    lane.queue.enqueueCopyBuffer(lane.data, lane.copy, 0, 0, data_bytes);
    lane.queue.enqueueReadBuffer(lane.copy, CL_FALSE, 0, data_bytes, lane.halfway.data());
    launch_without_event(lane.queue, lane.kernel, lane.data, lane.salt + 1);
  }

  static Words blocking_read(const Lane& lane) {
    Words words(items);
    lane.queue.enqueueReadBuffer(lane.data, CL_TRUE, 0, data_bytes, words.data());
    return words;
  }

  static void check_by_reading(Lane& lane) {
    EXPECT_EQ(blocking_read(lane), mixed(mixed(Words(items), lane.salt), lane.salt + 1));
  }

  static void check_by_waiting(Lane& lane) {
    lane.last.wait();
    EXPECT_EQ(status_of(lane.last), CL_COMPLETE);
    check_by_reading(lane);
  }

  static void check_transfers(Lane& lane) {
    check_by_reading(lane);
    EXPECT_EQ(lane.halfway, mixed(Words(items), lane.salt));
  }

  /// It checks the last queue first, so that the program blocks while all the others are still held.
  void from_one_thread(const Step& start, const Step& check) {
    for (Lane& lane : lanes) start(lane);
    for (auto lane = lanes.rbegin(); lane != lanes.rend(); ++lane) check(*lane);
    expect_sliced(2 * queue_count);
  }

  void from_a_thread_each(const Step& start, const Step& check) {
    std::vector<std::future<void>> threads;
    threads.reserve(lanes.size());
    for (Lane& lane : lanes) {
      threads.push_back(std::async(std::launch::async, [&] {
        start(lane);
        check(lane);
      }));
    }
    for (std::future<void>& thread : threads) thread.get();
    expect_sliced(2 * queue_count);
  }

  std::vector<Lane> lanes;
};

TEST_F(ManyQueues, LaunchFromOneThread) { from_one_thread(launch_twice, check_by_reading); }
TEST_F(ManyQueues, LaunchFromAThreadEach) { from_a_thread_each(launch_twice, check_by_reading); }

TEST_F(ManyQueues, WaitForEventsFromOneThread) { from_one_thread(launch_twice_with_events, check_by_waiting); }
TEST_F(ManyQueues, WaitForEventsFromAThreadEach) { from_a_thread_each(launch_twice_with_events, check_by_waiting); }

TEST_F(ManyQueues, ReadBehindEventsFromOneThread) { from_one_thread(launch_twice_with_events, check_by_reading); }
TEST_F(ManyQueues, ReadBehindEventsFromAThreadEach) { from_a_thread_each(launch_twice_with_events, check_by_reading); }

TEST_F(ManyQueues, TransferBetweenLaunchesFromOneThread) { from_one_thread(launch_around_transfers, check_transfers); }
TEST_F(ManyQueues, TransferBetweenLaunchesFromAThreadEach) {
  from_a_thread_each(launch_around_transfers, check_transfers);
}

TEST_F(ManyQueues, PassOneBufferAlongFromOneThread) {
  Words expected = zeros;
  std::vector<cl::Event> previous;
  for (Lane& lane : lanes) {
    previous = {launch(lane.queue, lane.kernel, lanes.back().data, lane.salt, items, previous)};
    lane.queue.flush();
    expected = mixed(expected, lane.salt);
  }
  EXPECT_EQ(blocking_read(lanes.back()), expected);
  expect_sliced(queue_count);
}

}  // namespace
