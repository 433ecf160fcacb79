// Marked loops give the bits of the ordinary kernel. tests/model has their timing.

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using namespace std::chrono_literals;

// Each adds to its output, so that a part that ran twice shows.
constexpr const char* marked_source = R"(
  #define ITEM (get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0)
  typedef struct { uchar small; float real; uint large; } Mixed;

  kernel void counted(global uint* out, uint steps CLSLICE_RESUMABLE) {
    if (get_group_id(0) < 4 || get_global_id(0) % 7 == 0) return;
    uchar odd = 0;
    uint4 lanes[2] = {(uint4)(1, 2, 3, get_global_id(0)), (uint4)(get_group_id(1))};
    Mixed mixed = {1, 0.5f, 2};
    int i = -3;
  #define COUNTED CLSLICE_KEEP(uchar, odd) CLSLICE_KEEP(uint4, lanes) CLSLICE_KEEP(Mixed, mixed) CLSLICE_KEEP(int, i)
    CLSLICE_RESUME(COUNTED);
    if (CLSLICE_STARTING) out[ITEM] += 1000;
    CLSLICE_FOR(i, (int)steps) {
      if (i % 5 == 0) continue;
      odd += 3;
      lanes[i & 1] = lanes[~i & 1].yzwx * 3 + (uint)odd;
      mixed.large += lanes[0].x + mixed.small++;
      mixed.real += 1.25f;
    }
    CLSLICE_SUSPEND(COUNTED);
    out[ITEM] += lanes[1].z + mixed.large + as_uint(mixed.real) + i;
  }

  kernel void collatz(global uint* out, uint steps CLSLICE_RESUMABLE) {
    uint n = ITEM + 1, tests = 0;
  #define COLLATZ CLSLICE_KEEP(uint, n) CLSLICE_KEEP(uint, tests)
    CLSLICE_RESUME(COLLATZ);
    CLSLICE_WHILE(++tests < steps && n != 1) {
      if (n == 40) break;
      if (n == 19) { out[ITEM] += 7 * tests; return; }
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    CLSLICE_SUSPEND(COLLATZ);
    out[ITEM] += tests + n;
  }

  kernel void ring(global uint* out, uint steps CLSLICE_RESUMABLE) {
    local uint cells[8];
    const uint item = get_local_id(1) * 4 + get_local_id(0);
    uint i = 0;
  #define RING CLSLICE_KEEP(uint, i) CLSLICE_KEEP_LOCAL(uint, cells, 8)
    CLSLICE_RESUME(RING);
    if (CLSLICE_STARTING) cells[item] = ITEM;
    CLSLICE_FOR(i, steps + get_group_id(0) % 3 * 10) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint next = cells[(item + 1) % 8] * 3 + cells[item] + i;
      barrier(CLK_LOCAL_MEM_FENCE);
      cells[item] = next;
    }
    CLSLICE_SUSPEND(RING);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] += cells[7 - item];
  }

  kernel void rejoin(global uint* out, uint steps CLSLICE_RESUMABLE) {
    local uint ends[8];
    const uint item = get_local_id(1) * 4 + get_local_id(0);
    uint x = (ITEM) * 2654435761u, i = 0;
  #define REJOIN CLSLICE_KEEP(uint, x) CLSLICE_KEEP(uint, i)
    CLSLICE_RESUME(REJOIN);
    CLSLICE_FOR(i, steps) {
      x = x * 1664525 + 1;
      if (x >> 28 == 0) break;
    }
    CLSLICE_SUSPEND_GROUP(REJOIN);
    ends[item] = x + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] += ends[7 - item];
  }

  kernel void unmarked(global uint* out, uint steps) { out[ITEM] += steps * get_group_id(0); })";

constexpr const char* endless_source = R"(
  kernel void forever(global uint* out CLSLICE_RESUMABLE) {
    uint x = get_global_id(0) | 1;
    CLSLICE_RESUME(CLSLICE_KEEP(uint, x));
    CLSLICE_WHILE(x != 0) x = x * x + 2;
    CLSLICE_SUSPEND(CLSLICE_KEEP(uint, x));
    out[0] = x;
  })";

class Resumable : public DeviceTest {
 protected:
  cl::Program marked(const std::string& source, const std::string& options = "") const {
    return compile(resumable_header() + source, options);
  }

  /// Runs the kernel both ways, in groups of 4 x 2.
  Job expect_same_bits(cl::Kernel kernel, std::size_t groups_across, std::size_t groups_down, cl_uint steps) {
    const cl::NDRange global(4 * groups_across, 2 * groups_down);
    const cl::Buffer ordinary = zeros(global[0] * global[1]);
    const cl::Buffer resumed = zeros(global[0] * global[1]);
    kernel.setArg(0, ordinary);
    kernel.setArg(1, steps);
    queue.enqueueNDRangeKernel(kernel, {8, 3}, global, {4, 2});
    queue.finish();
    const Job job = dispatcher().submit(queue, kernel, {8, 3}, global, {4, 2}, {resumed, steps});
    job.wait();
    EXPECT_EQ(download(resumed), download(ordinary));
    EXPECT_EQ(job.progress().finished_groups, groups_across * groups_down);
    return job;
  }
};

TEST_F(Resumable, EveryKindOfLoopGivesTheSameBits) {
  const cl::Program program = marked(marked_source, "-cl-std=CL1.1 -Werror");
  for (const char* name : {"counted", "collatz", "ring", "rejoin"}) {
    SCOPED_TRACE(name);
    EXPECT_GT(expect_same_bits({program, name}, 7, 2, 100).statistics().slice_iterations, 1U);
    expect_same_bits({program, name}, 7, 2, 0);
  }
  const Job unmarked = expect_same_bits({program, "unmarked"}, 7, 2, 5);
  expect_sliced(unmarked);
  EXPECT_EQ(unmarked.statistics().slice_iterations, 0U);
  EXPECT_THAT(warnings(), IsEmpty());

  if (quirks.is_synchronous) return;  // Too slow there.
  Options options = forcing_options();
  options.max_groups.reset();
  options.budget = 4ms;
  restart(options);
  SCOPED_TRACE("more groups than slots");
  expect_same_bits({program, "collatz"}, 7, 600, 300);
}

TEST_F(Resumable, WithoutATwinItRunsAsAnOrdinaryKernel) {
  Options options = forcing_options();
  options.exempt = {"collatz"};
  restart(options);
  expect_whole(expect_same_bits({marked(marked_source), "collatz"}, 7, 2, 100), "exempt");
}

TEST_F(Resumable, MisusedMarksDoNotBuild) {
  for (const char* body :
       {"CLSLICE_RESUME(CLSLICE_KEEP(uint, i)); CLSLICE_FOR(i, 9) ++*out;",
        "CLSLICE_RESUME(CLSLICE_KEEP(ulong, i)); CLSLICE_FOR(i, 9) ++*out; CLSLICE_SUSPEND();",
        "CLSLICE_RESUME(); CLSLICE_FOR(i, 9.5f) ++*out; CLSLICE_SUSPEND();",
        "global uint* end = out + 9; CLSLICE_RESUME(); CLSLICE_FOR(out, end) ++*out; CLSLICE_SUSPEND();"}) {
    EXPECT_THROW(marked(std::string("kernel void k(global uint* out CLSLICE_RESUMABLE) { uint i = 0; ") + body + "}"),
                 Error);
  }
}

TEST_F(Resumable, AnEndlessLoopHasProgressPauseCancelAndATimeLimit) {
  REQUIRE_ASYNCHRONY();
  if (is_on("rusticl")) GTEST_SKIP() << "llvmpipe ends a loop after 65,535 iterations";
  Options options = forcing_options();
  options.budget = 4ms;
  restart(options);
  const cl::Kernel kernel(marked(endless_source), "forever");
  const Job job = submit(kernel, 1, {zeros(1)});
  ASSERT_TRUE(eventually([&] { return job.progress().iterations > 100'000; }));
  job.pause();
  ASSERT_TRUE(eventually([&] { return job.status() == JobStatus::paused; }));
  const std::uint64_t iterations = job.progress().iterations;
  EXPECT_FALSE(job.wait_for(20ms));
  EXPECT_EQ(job.progress().iterations, iterations);
  job.resume();
  ASSERT_TRUE(eventually([&] { return job.progress().iterations > iterations; }));
  job.cancel();
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::cancelled);

  const Job limited = submit(kernel, 1, {zeros(1)});
  expect_refused([&] { limited.set_time_limit(0ms); }, 0, {"time limit", "above zero"});
  limited.set_time_limit(30ms);
  EXPECT_THROW(limited.wait(), Error);
  EXPECT_THAT(limited.error()->what(), HasSubstr("time limit of 30 ms"));
  queue.finish();
}

using Runaway = DeviceTest;

// In a process of its own, since nothing else stops the kernel.
TEST_F(Runaway, AnEndlessKernelHangsNeitherAWaitNorTheDestructor) {
  if (!is_on("Portable")) GTEST_SKIP() << "an endless kernel is safe only on a CPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_away = [&] {
    Options options = forcing_options();
    options.budget = 4ms;
    options.set("suspend", "off");
    options.on_warning = [](const std::string& text) { std::fprintf(stderr, "%s\n", text.c_str()); };
    restart(options);
    const cl::Kernel kernel(compile("kernel void stuck(volatile global uint* flag) { while (*flag == 0) {} }"),
                            "stuck");
    const Job job = submit(kernel, 1, {zeros(1)});
    job.set_time_limit(50ms);
    if (job.wait_for(10ms)) std::_Exit(1);
    try {
      job.wait();
    } catch (const Error& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
    stop();
    std::_Exit(0);
  };
  EXPECT_EXIT(run_away(), ::testing::ExitedWithCode(0),
              AllOf(HasSubstr("time limit of 50 ms"), HasSubstr("kernel 'stuck' has been running work-group 0 of 1")));
}

}  // namespace
}  // namespace clslice::testing
