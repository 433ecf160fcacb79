// These check that below/rocm_model.cpp has the habits that it claims, since other tests pass the more easily if not.

#include <algorithm>
#include <cstdlib>
#include <future>

#include "fixture.hpp"

namespace {

class RocmModel : public LayerTest {
 protected:
  static constexpr std::chrono::milliseconds time_to_get_through{100};

  void SetUp() override {
    if (std::getenv("ROCM_MODEL") == nullptr || is_intercepted()) GTEST_SKIP() << "it needs the model, and no clslice";
  }

  static cl::Event marker_in(const cl::CommandQueue& on, const std::vector<cl::Event>& waits = {}) {
    cl::Event marker;
    on.enqueueMarkerWithWaitList(&waits, &marker);
    on.flush();
    return marker;
  }
};

TEST_F(RocmModel, AUserEventHoldsUpEveryFourthQueue) {
  std::vector<cl::CommandQueue> queues{queue};
  while (queues.size() < 8) queues.emplace_back(context);
  cl::UserEvent later(context);
  marker_in(queues[0], {later});
  const cl::Event held = marker_in(queues[4]);
  for (const std::size_t other : {1, 2, 3, 5, 6, 7}) marker_in(queues[other]).wait();
  EXPECT_GT(status_of(held), CL_COMPLETE);
  later.setStatus(CL_COMPLETE);
  held.wait();
  queue.finish();
}

TEST_F(RocmModel, ABlockingReadHoldsUpOnlyTheFirstQueryOfAnEvent) {
  cl::UserEvent later(context);
  const cl::Event queried = marker_in(queue, {later});
  EXPECT_GT(status_of(queried), CL_COMPLETE);
  // Nothing shows when the reader has taken the lock, so there are many events to try.
  std::vector<cl::Event> markers(200);
  for (cl::Event& marker : markers) marker = marker_in(queue);
  std::future<Words> reader = std::async(std::launch::async, [&] { return read(); });

  std::future<cl_int> query;
  const auto is_held_up = [&](const cl::Event& marker) {
    reader.wait_for(time_to_get_through);
    query = std::async(std::launch::async, status_of, marker);
    return query.wait_for(time_to_get_through) == std::future_status::timeout;
  };
  EXPECT_TRUE(std::any_of(markers.begin(), markers.end(), is_held_up));
  EXPECT_GT(status_of(queried), CL_COMPLETE);
  later.setStatus(CL_COMPLETE);
  EXPECT_EQ(reader.get(), zeros);
}

}  // namespace
