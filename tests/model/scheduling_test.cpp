// Policies, periodic tasks and frame reservations, with the real engine in virtual time.
#include <random>

#include "figures.hpp"

namespace clslice::sim {
namespace {

sim::Setup with_policy(Policy policy) {
  sim::Setup setup;
  setup.options.policy = policy;
  return setup;
}

Scheduler& scheduler_of(Machine& machine) { return machine.runtime().device(Driver::device()).scheduler; }

double done_of(const Launched& launch) { return launch.job->progress().fraction(); }

/// A machine with a kernel whose cost is already known.
struct Warm : Machine {
  explicit Warm(const sim::Setup& setup = {}) : Machine(setup), kernel(add_kernel("k", quick_kernel())) {
    driver.queues.keeps_records = false;
    run(kernel, lasting(20));
  }

  Launched start(Count milliseconds, const Rank& rank = {}, cl_command_queue on = nullptr) {
    return submit(kernel, lasting(milliseconds), {}, on != nullptr ? on : add_queue(), {}, rank);
  }

  std::shared_ptr<TaskState> every(const TaskSpec& spec, const Geometry& range) {
    run(kernel, range);
    return scheduler_of(*this).calendar.add_task(spec,
                                                 [this, range, own = add_queue()] { submit(kernel, range, {}, own); });
  }

  cl_kernel kernel;
};

TEST(Scheduling, ThePolicyDecidesWhoGoesFirst) {
  const auto shares = [](Policy policy) {
    Warm machine(with_policy(policy));
    const Launched important = machine.start(400, {5, machine.now() + Duration(900)});
    const Launched pressed = machine.start(400, {0, machine.now() + Duration(800)});
    machine.run_for(Duration(100));
    return std::pair(done_of(important) * 4, done_of(pressed) * 4);
  };
  EXPECT_NEAR(shares(Policy::fair).first, shares(Policy::fair).second, 0.05);
  EXPECT_GT(shares(Policy::priority).first, 0.9);
  EXPECT_GT(shares(Policy::earliest_deadline).second, 0.9);
}

TEST(Scheduling, BackgroundWorkStarvesOnlyUnderStrictPriority) {
  for (const Policy policy : {Policy::priority, Policy::earliest_deadline, Policy::strict_priority}) {
    Warm machine(with_policy(policy));
    machine.start(3000, {1});
    machine.run_for(Duration(5));
    const Launched first = machine.start(1000);
    const Launched second = machine.start(1000, {-1});
    machine.run_for(Duration(1000));
    EXPECT_EQ(done_of(first) > 0, policy != Policy::strict_priority);
    EXPECT_EQ(done_of(second) > 0, policy != Policy::strict_priority);
    EXPECT_LT(done_of(first) + done_of(second), 0.03);
  }
}

TEST(Scheduling, AChainOfUrgentJobsIsNotInterleavedWithBackgroundSlices) {
  Warm machine(with_policy(Policy::strict_priority));
  machine.start(1000);
  machine.run_for(Duration(20));
  const Time start = machine.now();
  Launched last;
  for (int i = 0; i < 20; ++i) last = machine.start(2, {1}, machine.queue());
  machine.wait(last);
  EXPECT_LT((machine.now() - start).count(), 4.3 + 20 * 2.6);
}

TEST(Scheduling, AJobInFrontOfAnUrgentOneBecomesUrgent) {
  Warm machine(with_policy(Policy::strict_priority));
  const Launched middling = machine.start(500, {1});
  machine.start(20, {0}, machine.queue());
  machine.wait(machine.start(20, {2}, machine.queue()));
  EXPECT_LT(done_of(middling), 0.05);
}

TEST(Scheduling, AnOutOfOrderQueueGetsOneQueuesShare) {
  Warm machine;
  cl_command_queue unordered = machine.add_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  machine.wait(machine.start(2));
  const Launched lone = machine.start(200);
  for (int i = 0; i < 100; ++i) machine.start(2, {}, unordered);
  machine.run_for(Duration(100));
  EXPECT_NEAR(done_of(lone) * 200, 50, 10);
}

TEST(Scheduling, AHostThatStoodStillOwesNoRestForIt) {
  sim::Setup setup;
  setup.profile.clock = Profile::Clock::host;
  setup.options.share = 0.5;
  Warm machine(setup);
  machine.start(1000);
  while (load_over(Duration(0.5), machine) == 0) continue;
  machine.suspend_for(Duration(5000));
  EXPECT_NEAR(load_over(Duration(200), machine), 0.5, 0.1);
}

TEST(Scheduling, AShortKernelThatTurnsLongIsTimedAgain) {
  Machine machine;
  Duration group_time(0.01);
  cl_kernel kernel = machine.add_kernel("k", {[&](const Group&, const ArgumentBytes&) { return group_time; }});
  for (int i = 0; i < 25; ++i) {
    if (i == 10) group_time = Duration(1);
    machine.stream(kernel, waves(100));
    machine.finish();
  }
  EXPECT_LT(slice_times(machine).back(), 4);
}

TEST(Scheduling, StopKeepsJobsForALaterStart) {
  Machine machine;
  const Launched launch = machine.submit(machine.add_kernel("k", quick_kernel()), lasting(100));
  machine.run_for(Duration(30));
  machine.runtime().stop({});
  machine.run_for(Duration(5));
  EXPECT_EQ(load_over(Duration(100), machine), 0);
  machine.runtime().start();
  machine.wait(launch);
  EXPECT_TRUE(launch.ran_once());
}

TEST(Tasks, ReportTheirResponsesAndMissesAndBuildNoBacklog) {
  Warm machine;
  const auto task = machine.every({Duration(10)}, lasting(2));
  machine.run_for(Duration(995));
  TaskStatistics statistics = task->statistics();
  EXPECT_EQ(statistics.completions, 100U);
  EXPECT_EQ(statistics.misses, 0U);
  EXPECT_NEAR(statistics.cost.count(), 2, 0.1);
  EXPECT_NEAR(statistics.mean_response.count(), 2.4, 0.3);
  task->retire();

  const auto overloaded = machine.every({Duration(10)}, lasting(15));
  machine.run_for(Duration(999));
  statistics = overloaded->statistics();
  EXPECT_EQ(statistics.completions, 50U);
  EXPECT_EQ(statistics.misses, 100U);
  EXPECT_EQ(task->statistics().completions, 100U);
  EXPECT_FALSE(scheduler_of(machine).admission({}).is_admitted);
}

TEST(Tasks, AKnownReleaseWaitsForNoSlice) {
  Warm machine;
  const auto task = machine.every({Duration(10)}, lasting(2));
  machine.run_for(Duration(5));
  const Launched background = machine.start(1000);
  machine.run_for(Duration(500));
  EXPECT_LT(task->statistics().longest_response.count(), 2.8);
  EXPECT_GT(done_of(background) * 1000, 0.85 * 400);
}

TEST(Tasks, AFailingCallbackEndsItsTaskWithAWarning) {
  Machine machine;
  int calls = 0;
  scheduler_of(machine).calendar.add_task({Duration(10)}, [&] { throw std::runtime_error(std::to_string(++calls)); });
  machine.run_for(Duration(100));
  EXPECT_EQ(calls, 1);
  ASSERT_EQ(machine.warnings.size(), 1U);
  EXPECT_CONTAINS(machine.warnings[0], "its callback failed: 1");
}

TEST(Tasks, AnAdmittedSetMissesNoDeadline) {
  std::mt19937 random(3);
  const auto between = [&](Count low, Count high) { return low + random() % (high - low + 1); };
  int admitted = 0;
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    Warm machine(with_policy(trial % 2 == 0 ? Policy::earliest_deadline : Policy::priority));
    machine.start(2000, {-1000});
    std::vector<std::pair<TaskSpec, Geometry>> set;
    const Count count = between(1, 4);
    const Count load = between(50, 99);
    for (Count i = 0; i < count; ++i) {
      const Count period = between(8, 60);
      const Geometry range = waves(period * load / count / 10 + 1);
      const Launched trial_run = machine.submit(machine.kernel, range);
      machine.wait(trial_run);
      const Duration cost = trial_run.job->statistics().device_time;
      set.push_back(
          {{Duration(period), Duration(between(period * 2 / 3, period)), -static_cast<int>(period), cost}, range});
    }
    std::vector<std::shared_ptr<TaskState>> tasks;
    for (const auto& [spec, range] : set) {
      if (!scheduler_of(machine).admission(spec).is_admitted) break;
      tasks.push_back(scheduler_of(machine).calendar.add_task(
          spec,
          [&machine, range = range, own = machine.add_queue()] { machine.submit(machine.kernel, range, {}, own); }));
      machine.run_for(Duration(between(0, 9)));
    }
    admitted += tasks.size() == count ? 1 : 0;
    machine.run_for(Duration(400));
    for (const auto& task : tasks) {
      EXPECT_GT(task->statistics().completions, 5U);
      EXPECT_EQ(task->statistics().misses, 0U);
    }
  }
  EXPECT_GE(admitted, 6);
  EXPECT_LT(admitted, 24);
}

/// Draws frames of 4 ms at 60 Hz on a plain queue beside a long launch. Gives the slowest, and the launch's device
/// time.
std::pair<double, double> draw_frames(bool reserves) {
  Warm machine;
  const Duration period(1000.0 / 60);
  const auto reservation = scheduler_of(machine).calendar.reserve(period, Duration(4.3));
  const Launched background = machine.start(2000);
  Duration slowest{};
  Time due = machine.now();
  for (int frame = 0; frame < 60; ++frame) {
    if (reserves) reservation->begin_frame(machine.now());
    machine.enqueue(machine.kernel, lasting(4));
    machine.finish();
    reservation->end_frame();
    if (frame > 0) slowest = std::max(slowest, machine.now() - due);
    due += period;
    machine.run_for(due - machine.now());
  }
  return {slowest.count(), done_of(background) * 2000};
}

TEST(Reservations, AFrameWaitsForNothingAndTheRestIsUsed) {
  const auto [slowest, background] = draw_frames(true);
  EXPECT_LT(slowest, 4.1 * 1.05);
  EXPECT_GT(background, 0.9 * (1000 - 60 * 4.1));
  EXPECT_GT(draw_frames(false).first, 6);
}

TEST(Reservations, LapseWhenFramesStopAndNeverStarveALongWave) {
  Machine machine;
  const auto reservation = scheduler_of(machine).calendar.reserve(Duration(10), Duration(8));
  const Launched launch = machine.submit(machine.add_kernel("k", uniform(Duration(3))), waves(1000));
  for (int frame = 0; frame < 20; ++frame) {
    reservation->begin_frame(machine.now());
    machine.run_for(Duration(10));
  }
  EXPECT_GT(done_of(launch), 0.003);
  machine.run_for(Duration(90));
  EXPECT_GT(load_over(Duration(100), machine), 0.95);
}

}  // namespace
}  // namespace clslice::sim
