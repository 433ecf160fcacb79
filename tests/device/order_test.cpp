// A launch's place among the program's other commands, queues and threads.

#include <thread>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

class Order : public DeviceTest {
 protected:
  static constexpr std::size_t groups = 20;

  Job append_sliced(cl_uint digit, const WaitList& wait_list = {}) {
    return submit(append, groups, {out, digit}, wait_list);
  }

  void append_plain(cl_uint digit) {
    // A kernel object of its own, since Clover reads a waiting launch's arguments only when it starts.
    cl::Kernel plain = basic_kernel("append");
    plain.setArg(0, out);
    plain.setArg(1, digit);
    plain_kernels_.push_back(plain);
    queue.enqueueNDRangeKernel(plain, cl::NullRange, groups * group_items, group_items);
  }

  /// Runs a job on a queue of its own, which shows that the dispatcher has had time to start whatever it could.
  void let_others_run() {
    const cl::CommandQueue other(context, device);
    expect_sliced(dispatcher().submit(other, append, {}, groups * group_items, group_items, {zeros(groups), 0U}));
  }

  const cl::Kernel append = basic_kernel("append");
  const cl::Buffer out = zeros(groups);

 private:
  std::vector<cl::Kernel> plain_kernels_;  // Nor does Clover retain them.
};

TEST_F(Order, IsKeptWithTheQueuesOtherCommands) {
  const Values ones(groups, 1);
  queue.enqueueWriteBuffer(out, CL_FALSE, 0, groups * sizeof(cl_uint), ones.data());
  append_sliced(2);
  append_plain(3);
  append_sliced(4);
  const Job last = append_sliced(5);
  append_plain(6);
  EXPECT_THAT(download(out), Each(123456U));
  expect_sliced(last);
}

TEST_F(Order, FinishWaitsForTheJob) {
  const Job job = append_sliced(1);
  queue.finish();
  EXPECT_EQ(job.status(), JobStatus::completed);
}

TEST_F(Order, AJobRunsWithoutAFlush) {
  append_plain(1);
  expect_sliced(append_sliced(2));
  EXPECT_THAT(download(out), Each(12U));
}

TEST_F(Order, SubmitReturnsBeforeItsWaitListCompletes) {
  REQUIRE_ASYNCHRONY();
  cl::UserEvent first(context);
  cl::UserEvent second(context);
  const Job job = append_sliced(1, {first, second});
  first.setStatus(CL_COMPLETE);
  let_others_run();
  EXPECT_EQ(job.status(), JobStatus::queued);
  EXPECT_FALSE(job.wait_for(Duration(1)));
  second.setStatus(CL_COMPLETE);
  expect_sliced(job);
  EXPECT_THAT(download(out), Each(1U));
}

TEST_F(Order, AJobsEventOrdersAnotherQueue) {
  REQUIRE_ASYNCHRONY();
  const cl::CommandQueue other(context, device);
  cl::UserEvent start(context);
  const Job first = dispatcher().submit(other, append, {}, groups * group_items, group_items, {out, 1U}, {start});
  const Job second = append_sliced(2, std::vector{first.event()});
  start.setStatus(CL_COMPLETE);
  EXPECT_THAT(download(out), Each(12U));
  expect_sliced(second);
}

TEST_F(Order, AFailedEventInTheWaitListFailsTheJob) {
  REQUIRE_ASYNCHRONY();
  if (quirks.mishandles_failed_events) GTEST_SKIP() << "the driver mishandles a failed user event";
  cl::UserEvent start(context);
  const Job job = append_sliced(1, {start});
  start.setStatus(CL_OUT_OF_RESOURCES);
  EXPECT_THROW(job.wait(), Error);
  EXPECT_EQ(job.progress().finished_groups, 0U);
}

TEST_F(Order, AnOutOfOrderQueueKeepsTheOrderOfEvents) {
  REQUIRE_ASYNCHRONY();
  if ((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {
    GTEST_SKIP() << "the device has no out-of-order queues";
  }
  queue = cl::CommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl::UserEvent start(context);
  const Job held = append_sliced(2, {start});
  const Job dependant = append_sliced(3, {held.event()});
  start.setStatus(CL_COMPLETE);
  queue.finish();
  expect_sliced(dependant);
  EXPECT_THAT(download(out), Each(23U));
}

TEST_F(Order, EverythingMayBeReleasedAfterSubmit) {
  REQUIRE_ASYNCHRONY();
  cl::UserEvent start(context);
  const Job job = [&] {
    const cl::Kernel copy(compile(R"(
      kernel void copy(global uint* out, global uint* in) { out[get_group_id(0)] = in[get_group_id(0)]; })"),
                          "copy");
    return submit(copy, groups, {out, upload(Values(groups, 7))}, {start});
  }();
  start.setStatus(CL_COMPLETE);
  expect_sliced(job);
  EXPECT_THAT(download(out), Each(7U));
}

TEST_F(Order, OneDispatcherServesTwoContexts) {
  const Rig other;
  const cl::Kernel theirs(other.compile("kernel void k(global uint* out) { out[get_group_id(0)] = 9; }"), "k");
  const cl::Buffer their_out = other.zeros(groups);
  const Job job = dispatcher().submit(other.queue, theirs, {}, groups * group_items, group_items, {their_out});
  expect_sliced(append_sliced(1));
  expect_sliced(job);
  EXPECT_THAT(other.download(their_out), Each(9U));
  EXPECT_THAT(download(out), Each(1U));
}

TEST_F(Order, ThreadsShareADispatcherAKernelAndAQueue) {
  REQUIRE_ASYNCHRONY();
  Dispatcher& shared = dispatcher();
  const cl::Kernel visit = basic_kernel("visit");
  std::vector<cl::Buffer> own_outs;
  std::vector<std::thread> threads;
  for (cl_uint digit = 1; digit <= 4; ++digit) {
    threads.emplace_back([&, digit, own_out = own_outs.emplace_back(zeros(groups))] {
      const cl::CommandQueue own_queue(context, device);
      for (int round = 0; round < 6; ++round) {
        const Job own = shared.submit(own_queue, append, {}, groups * group_items, group_items, {own_out, digit});
        const Job common = shared.submit(queue, visit, {}, groups * group_items, group_items, {out});
        shared.set_budget(std::chrono::seconds(30 + round));
        expect_sliced(round % 2 == 0 ? common : own);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(download(out), Each(24U));
  for (cl_uint digit = 1; digit <= 4; ++digit) EXPECT_THAT(download(own_outs[digit - 1]), Each(digit * 111111));
}

// On a large GPU a wave of this takes about 1 ms, so the budgets give single waves, pairs and longer slices.
TEST_F(Order, AGroupMayWaitForTheOneBeforeIt) {
  REQUIRE_ASYNCHRONY();
  if (is_on("rusticl")) GTEST_SKIP() << "llvmpipe ends a loop after 65,535 iterations";
  const cl::Kernel kernel(compile(R"(
    kernel void count_up(volatile global uint* counts, volatile global uint* gave_up) {
      float x = get_global_id(0) * 1e-9f;
      for (uint i = 0; i < 100000; ++i) x = x * x - 1.9f;
      if (x > 3) *gave_up = 1;
      if (get_local_id(0) != 0) return;
      const size_t group = get_group_id(0);
      for (uint patience = PATIENCE; group != 0 && counts[group - 1] == 0 && *gave_up == 0; --patience) {
        if (patience == 0) *gave_up = 1;
      }
      counts[group] = group == 0 ? 1 : counts[group - 1] + 1;
    })",
                                  is_on("Portable") ? "-DPATIENCE=4000000000u" : "-DPATIENCE=4000000u"),
                          "count_up");
  const std::size_t items =
      is_on("Portable") ? group_items : kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  const std::size_t layers = is_on("Portable") ? 40 : 600;
  const std::size_t count = layers * device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();

  for (const double budget : {1.4, 1.7, 2.0, 4.0}) {
    Options options = forcing_options();
    options.max_groups = count / 4;
    options.budget = Duration(budget);
    restart(options);
    const cl::Buffer counts = zeros(count);
    const cl::Buffer gave_up = zeros(1);
    expect_sliced(dispatcher().submit(queue, kernel, {}, count * items, items, {counts, gave_up}), count / 4);
    EXPECT_EQ(download(gave_up)[0], 0U) << budget;
    EXPECT_EQ(download(counts).back(), count) << budget;
  }
}

TEST_F(Order, AStreamOfSmallLaunchesAllRun) {
  const cl::Kernel visit = basic_kernel("visit");
  for (int launch = 0; launch < 300; ++launch) submit(visit, 1, {out});
  EXPECT_EQ(download(out)[0], 300U);
}

}  // namespace
}  // namespace clslice::testing
