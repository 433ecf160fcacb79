// The resident worker on real drivers. tests/model has its timing.

#include <atomic>
#include <thread>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using namespace std::chrono_literals;

struct Square {
  cl_uint id;
  cl_uint result;
};

class Workers : public DeviceTest {
 protected:
  /// Counts each task's runs by its id, with an add from each work-item.
  Worker make(const cl::Buffer& runs, std::function<void(TaskTicket, const void*)> on_done = {}) {
    return dispatcher().worker(device, kernel, {sizeof(Square), group_items, 0, std::move(on_done)}, {runs});
  }

  const cl::Kernel kernel{compile(R"(
    kernel void square(global uint2* tasks, global uint* runs) {
      global uint* task = (global uint*)(tasks + get_group_id(0));
      atomic_inc(runs + task[0]);
      if (get_local_id(0) == 0) task[1] = task[0] * task[0];
    })"),
                          "square"};
};

TEST_F(Workers, EachTaskOfManyProducersRunsOnceAndIsReported) {
  const cl_uint producers = quirks.is_synchronous ? 1 : 4;
  const cl_uint each = quirks.is_synchronous ? 20 : 3000;
  Options options = forcing_options();
  options.max_groups = 500;
  restart(options);
  const cl::Buffer runs = zeros(producers * each);
  Values results(producers * each);
  TaskTicket reported = 0;
  const Worker worker = make(runs, [&](TaskTicket ticket, const void* record) {
    const Square& task = *static_cast<const Square*>(record);
    results.at(task.id) += task.result;
    EXPECT_EQ(ticket, reported++);
  });

  std::vector<std::thread> threads;
  for (cl_uint producer = 0; producer < producers; ++producer) {
    threads.emplace_back([&, producer] {
      for (cl_uint task = 0; task < each; ++task) {
        const TaskTicket ticket = worker.push(Square{producer * each + task, 0});
        if (task % 1000 == 0 || task == each - 1) worker.wait(ticket);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(worker.done(), results.size());
  EXPECT_EQ(results, tabulate(results.size(), [](std::size_t id) { return id * id; }));
  EXPECT_THAT(download(runs), Each(group_items));
}

TEST_F(Workers, StopKeepsTasksAndTheDestructorRunsThem) {
  const cl::Buffer runs = zeros(2);
  const Worker worker = make(runs);
  worker.wait(worker.push(Square{0, 0}));
  ASSERT_TRUE(dispatcher().stop());
  const TaskTicket kept = worker.push(Square{1, 0});
  EXPECT_FALSE(worker.wait(kept, 20ms));
  dispatcher().start();
  EXPECT_TRUE(worker.wait(kept));

  ASSERT_TRUE(dispatcher().stop());
  const TaskTicket last = worker.push(Square{1, 0});
  stop();
  EXPECT_TRUE(worker.wait(last));
  EXPECT_THAT(download(runs), ElementsAre(group_items, 2 * group_items));
  EXPECT_THROW(worker.push(Square{0, 0}), Error);
}

TEST_F(Workers, ACallbackMayPushWithNoThread) {
  Dispatcher threadless(forcing_options(), Threading::none);
  const cl::Buffer runs = zeros(10);
  std::optional<Worker> worker;
  const auto push_next = [&](TaskTicket ticket, const void*) {
    if (ticket < 9) worker->push(Square{static_cast<cl_uint>(ticket + 1), 0});
  };
  worker = threadless.worker(device, kernel, {sizeof(Square), 1, 0, push_next}, {runs});
  worker->push(Square{0, 0});
  for (TaskTicket ticket = 0; ticket < 10; ++ticket) worker->wait(ticket);
  EXPECT_THAT(download(runs), Each(1));
}

TEST_F(Workers, BadInputIsRefused) {
  const cl::Buffer runs = zeros(1);
  expect_refused([&] { dispatcher().worker(device, kernel, {0}, {runs}); }, 0, {"0 bytes", "1 to 65536"});
  expect_refused([&] { dispatcher().worker(device, kernel, {65537}, {runs}); }, 0, {"65537 bytes"});
  expect_refused([&] { dispatcher().worker(device, kernel, {8}); }, CL_INVALID_KERNEL_ARGS, {"all but the first"});
  expect_refused([&] { dispatcher().worker(device, cl::Kernel(), {8}); }, CL_INVALID_KERNEL, {"empty"});
  EXPECT_THROW(dispatcher().worker(device, kernel, {8, 0}, {runs}), Error);
  EXPECT_THROW(dispatcher().worker(device, kernel, {8, 1U << 20U}, {runs}), Error);
  const Worker worker = make(runs);
  expect_refused([&] { worker.push(cl_uint{1}); }, 0, {"has 4 bytes", "takes 8"});
  expect_refused([&] { worker.wait(0); }, 0, {"no task 0"});
}

}  // namespace
}  // namespace clslice::testing
