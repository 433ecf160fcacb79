// Stopping and starting, running with no thread, tasks and forks, on real drivers. tests/model has their timing.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using namespace std::chrono_literals;
using LifeCycle = DeviceTest;

std::size_t our_threads() {
  std::size_t count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    count += name.rfind("clslice", 0) == 0 ? 1 : 0;
  }
  return count;
}

TEST_F(LifeCycle, StopEndsAtASliceAndStartGoesOn) {
  REQUIRE_ASYNCHRONY();
  const Job endless = submit_endless(cl::CommandQueue(context, device));
  ASSERT_TRUE(eventually([&] { return endless.progress().finished_groups > 0; }));
  ASSERT_TRUE(dispatcher().stop());
  const std::uint64_t finished = endless.progress().finished_groups;
  const cl::Buffer out = zeros(20);
  const Job kept = submit(basic_kernel("visit"), 20, {out});
  EXPECT_FALSE(kept.wait_for(20ms));
  EXPECT_EQ(endless.progress().finished_groups, finished);

  dispatcher().start();
  expect_sliced(kept);
  EXPECT_THAT(download(out), Each(1U));
  endless.cancel();
}

TEST_F(LifeCycle, WithNoThreadTheProgramsLoopRunsTheJobs) {
  REQUIRE_ASYNCHRONY();
  const cl::Buffer out = zeros(20);
  const auto visit = [&](Dispatcher& on) {
    return on.submit(queue, basic_kernel("visit"), {}, 20 * group_items, group_items, {out});
  };
  {
    Dispatcher looped(forcing_options(), Threading::none);
    const Job job = visit(looped);
    EXPECT_EQ(job.status(), JobStatus::queued);
    EXPECT_TRUE(eventually([&] { return looped.schedule() >= 0ms && job.status() == JobStatus::completed; }));
    EXPECT_EQ(our_threads(), 0U);
    expect_sliced(visit(looped));
    visit(looped);
  }
  EXPECT_THAT(download(out), Each(3U));
  expect_refused([&] { dispatcher().schedule(); }, 0, {"Threading::none"});
}

TEST_F(LifeCycle, ATaskIsReleasedUntilItIsDestroyed) {
  REQUIRE_ASYNCHRONY();
  const cl::Buffer out = zeros(20);
  const cl::Kernel visit = basic_kernel("visit");
  std::atomic<cl_uint> releases{0};
  dispatcher().set_policy(Policy::earliest_deadline);
  EXPECT_THAT(dispatcher().admission(device, TaskSpec{1s}).reason, HasSubstr("give it a cost"));
  {
    const Task task = dispatcher().every(device, {2ms}, [&] {
      submit(visit, 20, {out});
      ++releases;
    });
    ASSERT_TRUE(eventually([&] { return task.statistics().completions >= 3; }));
    EXPECT_GT(task.statistics().cost.count(), 0);
    EXPECT_GT(dispatcher().admission(device).utilisation, 0);
  }
  EXPECT_THAT(download(out), Each(releases.load()));
  EXPECT_TRUE(dispatcher().admission(device).is_admitted);
}

TEST_F(LifeCycle, BadTimesAreRefused) {
  const auto task = [&](const TaskSpec& spec) { return [&, spec] { (void)dispatcher().every(device, spec, [] {}); }; };
  expect_refused(task({0ms}), 0, {"period"});
  expect_refused(task({10ms, 11ms}), 0, {"deadline", "at most the period"});
  expect_refused([&] { (void)dispatcher().reserve(device, 16ms, 16ms); }, 0, {"below the period"});
  expect_refused(
      [&] {
        dispatcher().submit(queue, basic_kernel("visit"), {}, 4, 4, {zeros(1)}, {}, {0, -1ms});
      },
      0, {"negative"});
}

TEST_F(LifeCycle, AForkedChildGetsAnErrorAndNoHang) {
  REQUIRE_ASYNCHRONY();
  const Job endless = submit_endless(queue);
  const pid_t child = fork();
  if (child == 0) {
    int told = 0;
    for (const std::function<void()>& use :
         std::vector<std::function<void()>>{[&] { endless.wait(); }, [&] { dispatcher().set_share(1); }}) {
      try {
        use();
      } catch (const Error& error) {
        told += std::string(error.what()).find("fork") != std::string::npos ? 1 : 0;
      }
    }
    stop();
    _exit(told);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 2) << status;
  endless.cancel();
}

}  // namespace
}  // namespace clslice::testing
