// Sixteen queues at once, which is more than ROCm has hardware queues. These also run on a model of that driver, and
// on PoCL's basic device, whose queues no gate can hold.

#include <future>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class ManyQueues : public DeviceTest {
 protected:
  static constexpr std::size_t queue_count = 16;
  static constexpr std::size_t groups = 20;
  static constexpr std::size_t bytes = groups * sizeof(cl_uint);

  /// One queue, with all that only it uses.
  struct Lane {
    cl::CommandQueue queue;
    cl::Buffer data;
    cl::Buffer copy;
    std::vector<Job> jobs = {};
  };

  ManyQueues() {
    dispatcher();
    while (lanes.size() < queue_count) lanes.push_back({cl::CommandQueue(context), zeros(groups), zeros(groups)});
  }

  Job append(const cl::CommandQueue& on, const cl::Buffer& data, cl_uint digit, const WaitList& waits = {}) {
    return dispatcher().submit(on, append_, {}, groups * group_items, group_items, {data, digit}, waits);
  }

  void start(Lane& lane) {
    lane.jobs.push_back(append(lane.queue, lane.data, 1));
    lane.queue.enqueueCopyBuffer(lane.data, lane.copy, 0, 0, bytes);
    lane.jobs.push_back(append(lane.queue, lane.data, 2));
  }

  static Values blocking_read(const cl::CommandQueue& on, const cl::Buffer& data) {
    Values values(groups);
    on.enqueueReadBuffer(data, CL_TRUE, 0, bytes, values.data());
    return values;
  }

  static void check(const Lane& lane) {
    EXPECT_THAT(blocking_read(lane.queue, lane.data), Each(12U));
    EXPECT_THAT(blocking_read(lane.queue, lane.copy), Each(1U));
    for (const Job& job : lane.jobs) expect_sliced(job);
  }

  std::vector<Lane> lanes;

 private:
  const cl::Kernel append_ = basic_kernel("append");
};

TEST_F(ManyQueues, KeepTheirOrderFromOneThread) {
  for (Lane& lane : lanes) start(lane);
  // The last comes first, so that the program blocks while all the others are still held.
  for (auto lane = lanes.rbegin(); lane != lanes.rend(); ++lane) check(*lane);
}

TEST_F(ManyQueues, KeepTheirOrderFromAThreadEach) {
  REQUIRE_ASYNCHRONY();
  std::vector<std::future<void>> threads;
  threads.reserve(lanes.size());
  for (Lane& lane : lanes) {
    threads.push_back(std::async(std::launch::async, [&] {
      start(lane);
      check(lane);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_F(ManyQueues, PassOneBufferAlongFromOneThread) {
  const cl::Buffer& shared = lanes.front().data;
  std::vector<Job> jobs;
  cl_uint expected = 0;
  for (const Lane& lane : lanes) {
    const auto digit = static_cast<cl_uint>(jobs.size() % 10);
    jobs.push_back(jobs.empty() ? append(lane.queue, shared, digit)
                                : append(lane.queue, shared, digit, {jobs.back().event()}));
    expected = expected * 10 + digit;
  }
  lanes.back().queue.finish();
  EXPECT_THAT(download(shared), Each(expected));
  for (const Job& job : jobs) expect_sliced(job);
}

}  // namespace
}  // namespace clslice::testing
