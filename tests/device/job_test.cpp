// A job's interface, and the dispatcher's end.

#include "fixture.hpp"
#include "spy.hpp"

namespace clslice::testing {
namespace {

class Jobs : public DeviceTest {
 protected:
  static constexpr std::size_t groups = 60;

  void SetUp() override { REQUIRE_ASYNCHRONY(); }

  // NVIDIA's driver hangs on the release of a context whose user event was never set.
  void TearDown() override { clSetUserEventStatus(start_(), CL_COMPLETE); }

  /// The job does not start before release().
  Job submit_held() { return submit(basic_kernel("visit"), groups, {out}, {start_}); }
  void release() { start_.setStatus(CL_COMPLETE); }

  /// The job's account of its groups must be what they wrote.
  void expect_true_account(const Job& job) {
    const Values visits = download(out);
    std::uint64_t finished = 0;
    for (std::size_t group = 0; group < groups; ++group) {
      EXPECT_EQ(job.group_status(group), visits[group] == 1 ? GroupStatus::finished : GroupStatus::not_run) << group;
      finished += visits[group];
    }
    EXPECT_EQ(job.progress().finished_groups, finished);
    EXPECT_EQ(job.progress().total_groups, groups);
  }

  static bool advances(const Job& job) {
    const std::uint64_t before = job.progress().finished_groups;
    return eventually([&] { return job.progress().finished_groups > before + 10 * slice_groups; });
  }

  const cl::Buffer out = zeros(groups);

 private:
  cl::UserEvent start_{context};
};

/// A hook that calls `action` as the fifth slice is enqueued.
std::function<cl_int(int)> at_fifth_slice(std::function<cl_int()> action) {
  return [action = std::move(action)](int earlier) { return earlier == 4 ? action() : CL_SUCCESS; };
}

TEST_F(Jobs, GoFromQueuedThroughRunningToCompleted) {
  const Job job = submit_held();
  EXPECT_EQ(job.status(), JobStatus::queued);
  EXPECT_EQ(job.progress().fraction(), 0);
  EXPECT_EQ(job.group_status(0), GroupStatus::not_run);
  EXPECT_GT(job.event().getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  for (const double timeout : {-1.0, 0.0, 1.0}) EXPECT_FALSE(job.wait_for(Duration(timeout)));

  JobStatus midway = JobStatus::queued;
  const spy::EnqueueHook hook("visit", at_fifth_slice([&] { return midway = job.status(), CL_SUCCESS; }));
  release();
  job.event().wait();
  EXPECT_EQ(job.status(), JobStatus::completed);
  EXPECT_TRUE(job.wait_for(Duration::max()));
  EXPECT_EQ(midway, JobStatus::running);
  EXPECT_EQ(job.progress().fraction(), 1);
  EXPECT_FALSE(job.error());
  expect_true_account(job);
  expect_refused([&] { job.group_status(groups); }, 0, {"no group 60"});
  expect_refused([&] { job.group_status(0, 1); }, 0, {"dimension 1"});

  job.pause();
  job.cancel();
  EXPECT_EQ(job.status(), JobStatus::completed);
}

TEST_F(Jobs, ReportTheirSlices) {
  std::uint64_t enqueues = 0;
  const spy::EnqueueHook hook("idle", [&](int) { return ++enqueues, CL_SUCCESS; });
  const Job job = submit(basic_kernel("idle"), groups, {out, 100U});
  expect_sliced(job);
  const Statistics statistics = job.statistics();
  EXPECT_EQ(statistics.slices, enqueues);
  EXPECT_GT(statistics.shortest_slice, Duration{});
  EXPECT_LE(statistics.shortest_slice, statistics.mean_slice());
  EXPECT_LE(statistics.mean_slice(), statistics.longest_slice);
  EXPECT_LT(statistics.longest_slice, statistics.device_time);
  EXPECT_GT(statistics.group_latency, Duration{});
  EXPECT_FALSE(statistics.wave_exceeds_budget);
}

TEST_F(Jobs, PauseBetweenSlicesAndResume) {
  const Job job = submit_held();
  const spy::EnqueueHook hook("visit", at_fifth_slice([&] { return job.pause(), CL_SUCCESS; }));
  release();
  ASSERT_TRUE(eventually([&] { return job.status() == JobStatus::paused; }));
  const std::uint64_t finished = job.progress().finished_groups;
  EXPECT_GT(finished, 0U);

  const Job other = submit_endless(cl::CommandQueue(context, device));
  EXPECT_TRUE(advances(other));
  other.cancel();
  other.wait();
  EXPECT_EQ(job.progress().finished_groups, finished);

  job.resume();
  expect_sliced(job);
  EXPECT_THAT(download(out), Each(1U));
}

TEST_F(Jobs, SayWhichGroupsRanWhenCancelled) {
  const Job job = submit_held();
  const spy::EnqueueHook hook("visit", at_fifth_slice([&] { return job.cancel(), CL_SUCCESS; }));
  release();
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::cancelled);
  EXPECT_EQ(job.statistics().slices, 5U);
  EXPECT_EQ(job.event().getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  expect_true_account(job);
}

TEST_F(Jobs, CanBeCancelledBeforeTheyStart) {
  const Job job = submit_held();
  const Job next = submit(basic_kernel("append"), groups, {out, 7U});
  job.cancel();
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::cancelled);
  EXPECT_EQ(next.status(), JobStatus::queued) << "the queue still waits for the cancelled job's wait list";
  release();
  EXPECT_THAT(download(out), Each(7U));
}

TEST_F(Jobs, FailLoudlyAndLeaveTheQueueUsable) {
  const Job job = submit_held();
  {
    const spy::EnqueueHook hook("visit", at_fifth_slice([] { return CL_OUT_OF_RESOURCES; }));
    release();
    EXPECT_THROW(job.wait(), Error);
  }
  EXPECT_EQ(job.status(), JobStatus::failed);
  ASSERT_TRUE(job.error());
  EXPECT_EQ(job.error()->kind(), Error::Kind::failure);
  EXPECT_EQ(job.error()->code(), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(job.error()->what(), AllOf(HasSubstr("'visit'"), HasSubstr("of its 60 work-groups")));
  EXPECT_GT(job.progress().finished_groups, 0U);
  expect_true_account(job);
  expect_sliced(submit(basic_kernel("visit"), groups, {out}));
}

TEST_F(Jobs, CallBackOnceHoweverLateTheyAreAsked) {
  const Job job = submit_held();
  std::vector<JobStatus> seen;
  const auto note = [&](const Job& ended) { seen.push_back(ended.status()); };
  job.on_end(note);
  job.on_end([](const Job&) { throw std::runtime_error("a careless callback"); });
  job.on_end([&](const Job& ended) { ended.wait(), note(ended); });
  EXPECT_THAT(seen, IsEmpty());
  release();
  job.wait();
  EXPECT_EQ(seen.size(), 2U);
  job.on_end(note);
  EXPECT_EQ(seen, std::vector(3, JobStatus::completed));
}

TEST_F(Jobs, TakeTurns) {
  const Job first = submit_endless(cl::CommandQueue(context, device));
  const Job second = submit_endless(cl::CommandQueue(context, device));
  EXPECT_TRUE(advances(second));
  EXPECT_TRUE(advances(first));
  expect_sliced(submit(basic_kernel("visit"), groups, {out}));
  EXPECT_EQ(first.status(), JobStatus::running);
  first.cancel();
  second.cancel();
}

TEST_F(Jobs, RunOnWhileTheBudgetAndShareChange) {
  const Job job = submit_endless(queue);
  EXPECT_TRUE(advances(job));
  dispatcher().set_budget(std::chrono::milliseconds(2));
  dispatcher().set_share(0.5);
  EXPECT_EQ(dispatcher().budget(device), Duration(2));
  EXPECT_TRUE(advances(job));
  job.cancel();
}

TEST_F(Jobs, AreSlicedFromAColdStartWithoutACap) {
  Options options = forcing_options();
  options.max_groups.reset();
  options.budget = std::chrono::microseconds(1);
  options.set("suspend", "off");
  restart(options);
  for (int launch = 0; launch < 2; ++launch) {
    // More groups than any device runs at once.
    const std::size_t many = std::size_t{100} * device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    const Job job = submit(basic_kernel("idle"), many, {out, 1000U});
    expect_sliced(job, many);
    EXPECT_TRUE(job.statistics().wave_exceeds_budget);
  }
  EXPECT_THAT(warnings(), ::testing::Contains(HasSubstr("'idle' cannot keep the budget")));
}

TEST_F(Jobs, ANameThatMatchedNoKernelIsReportedAtTheEnd) {
  std::vector<std::string> said;
  Options options;
  options.ascending = {{"visit", "visot"}};
  options.on_warning = [&](const std::string& text) { said.push_back(text); };
  Dispatcher(options).submit(queue, basic_kernel("visit"), {}, group_items, group_items, {out}).wait();
  EXPECT_THAT(said, ::testing::Contains(HasSubstr("option names")).Times(1));
  EXPECT_THAT(said, ::testing::Contains(HasSubstr("names 'visot'")));
}

TEST_F(Jobs, FinishBeforeTheDispatcherEndsWithThoseTheirCallbacksSubmit) {
  Dispatcher& closing = dispatcher();
  const cl::Kernel visit = basic_kernel("visit");
  const Job job = submit_held();
  job.on_end([&](const Job&) { closing.submit(queue, visit, {}, groups * group_items, group_items, {out}); });
  release();
  stop();
  EXPECT_EQ(job.status(), JobStatus::completed);
  EXPECT_THAT(download(out), Each(2U));
}

TEST_F(Jobs, AreCancelledIfPausedWhenTheDispatcherEnds) {
  const Job job = submit_endless(queue);
  job.pause();
  stop();
  job.resume();
  EXPECT_EQ(job.status(), JobStatus::cancelled);
  queue.finish();
}

}  // namespace
}  // namespace clslice::testing
