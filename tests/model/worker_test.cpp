// How the engine governs a resident worker.
#include "api/resident_worker.hpp"
#include "figures.hpp"

namespace clslice::sim {
namespace {

/// Tasks of which the default machine does 160 a millisecond. Each record is its ticket.
struct Tasks {
  explicit Tasks(Machine& machine, int priority = 0) {
    const auto check_order = [this](TaskTicket ticket, const void* record) {
      is_in_order &= ticket == reported++ && *static_cast<const TaskTicket*>(record) == ticket;
    };
    worker = machine.submitter().make_worker(Driver::device(), machine.add_kernel("task", quick_kernel()),
                                             {sizeof(TaskTicket), 64, priority, check_order}, {});
  }

  void push(Count count) {
    for (const TaskTicket end = pushed + count; pushed < end; ++pushed) worker->push(&pushed, sizeof pushed);
  }

  std::shared_ptr<ResidentWorker> worker;
  TaskTicket pushed = 0;
  TaskTicket reported = 0;
  bool is_in_order = true;
};

Count groups_run(const Machine& machine) {
  Count count = 0;
  for (const KernelRun& run : machine.log()) count += run.groups;
  return count;
}

TEST(Worker, DrainsManyTasksALaunchWithinTheBudget) {
  Machine machine;
  Tasks tasks(machine);
  for (int round = 0; round < 10; ++round) {
    tasks.push(1600);
    machine.run_for(Duration(5));
  }
  machine.run_for(Duration(60));
  EXPECT_EQ(tasks.worker->done(), 16'000U);
  EXPECT_TRUE(tasks.is_in_order);
  EXPECT_EQ(groups_run(machine), 16'000U);
  EXPECT_LE(longest_slice(machine), 4);
  EXPECT_LE(machine.log().size(), 50U);
}

TEST(Worker, IsOffTheDeviceWhileIdleAndComesBack) {
  Machine machine;
  Tasks tasks(machine);
  for (TaskTicket round = 1; round <= 3; ++round) {
    tasks.push(1);
    machine.run_for(Duration(2));
    EXPECT_EQ(tasks.worker->done(), round);
    const std::size_t wake_ups = machine.wake_ups;
    EXPECT_EQ(load_over(Duration(100), machine), 0);
    EXPECT_EQ(machine.wake_ups, wake_ups);
  }
}

TEST(Worker, ObeysStopStartAndTheShare) {
  sim::Setup setup;
  setup.options.share = 0.5;
  Machine machine(setup);
  Tasks tasks(machine);
  tasks.push(16'000);
  EXPECT_NEAR(load_over(Duration(100), machine), 0.5, 0.04);
  machine.runtime().stop({});
  machine.run_for(Duration(5));
  tasks.push(100);
  EXPECT_EQ(load_over(Duration(50), machine), 0);
  machine.runtime().start();
  machine.run_for(Duration(120));
  EXPECT_EQ(tasks.worker->done(), 16'100U);
  EXPECT_TRUE(tasks.is_in_order);
}

TEST(Worker, TakesTurnsByItsPriority) {
  for (const int priority : {0, 1}) {
    Machine machine;
    machine.submit(machine.add_kernel("k", quick_kernel()), lasting(500));
    Tasks tasks(machine, priority);
    tasks.push(32'000);
    machine.run_for(Duration(100));
    EXPECT_NEAR(static_cast<double>(tasks.worker->done()) / 16'000, priority == 0 ? 0.47 : 0.85, 0.12);
  }
}

TEST(Worker, AfterAnyFailingCallNoTaskIsLostSilentlyOrRunTwice) {
  for (std::size_t call = 0, calls = 1; call < calls; ++call) {
    SCOPED_TRACE(call);
    Machine machine;
    Tasks tasks(machine);
    const std::size_t calls_before = machine.driver.calls;
    if (call != 0) machine.driver.failing_call = calls_before + call - 1;
    tasks.push(30);
    machine.run_for(Duration(20));
    if (call == 0) calls = machine.driver.calls - calls_before;
    try {
      EXPECT_TRUE(tasks.worker->wait(29, deadline_after({})));
    } catch (const Error& error) {
      EXPECT_CONTAINS(error.what(), std::to_string(tasks.reported) + " tasks done");
    }
    EXPECT_TRUE(tasks.is_in_order);
    EXPECT_GE(groups_run(machine), tasks.reported);
    EXPECT_LE(groups_run(machine), 30U);
  }
}

}  // namespace
}  // namespace clslice::sim
