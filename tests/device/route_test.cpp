// Which route a kernel's facts give it. These need the compiler process.

#include "fixture.hpp"
#include "spy.hpp"

namespace clslice::testing {
namespace {

class Routes : public DeviceTest {
 protected:
  void SetUp() override {
    if (!has_compiler()) GTEST_SKIP() << "the compiler is off";
  }

  cl::Kernel kernel_of(const std::string& body) const {
    return {compile("kernel void k(global uint* out) { " + body + " }"), "k"};
  }

  /// The self-test's source is then out of the way.
  void warm_up() { expect_sliced(run(kernel_of("out[get_global_id(0)] = 7;"), 9).first); }
};

TEST_F(Routes, AKernelThatAnOffsetDoesNotChangeIsNotBuiltAgain) {
  warm_up();
  const cl::Kernel kernel = kernel_of("out[get_global_id(0)] = get_global_id(0) + get_local_id(0);");
  const int sources = spy::all_sources();
  const auto [job, values] = run(kernel, 10);
  expect_sliced(job);
  EXPECT_EQ(values, tabulate(10 * group_items, [](std::size_t i) { return i + i % group_items; }));
  EXPECT_EQ(spy::all_sources(), sources);
}

TEST_F(Routes, ATwinIsNotLaunchedAtOffsetZeroWhereThatWouldCompileItAgain) {
  if (!is_on("Portable")) GTEST_SKIP() << "the driver has one form of a kernel for all offsets";
  const cl::Kernel kernel = kernel_of(R"(uint d = out[get_global_id(0)] + 2;
    out[get_global_id(0)] = 1000 * get_group_id(0) + get_global_id(1) + get_global_offset(d) + get_group_id(d) +
      get_local_id(d) + get_global_size(d) * get_num_groups(d) * get_local_size(d);)");
  const int before = spy::launches_at_zero();
  const auto [job, values] = run(kernel, 10);
  expect_sliced(job);
  EXPECT_EQ(values, tabulate(10 * group_items, [](std::size_t i) { return i / group_items * 1000 + 1; }));
  EXPECT_EQ(spy::launches_at_zero(), before);
}

TEST_F(Routes, ATwinSeesNoDimensionThatItsLaunchLacks) {
  for (const std::string zero : {"get_global_id(2)", "get_global_id(1 + 1)", "get_work_dim() - 1"}) {
    const auto [job, values] = run(kernel_of("out[get_global_id(0)] = get_group_id(0) + " + zero + ';'), 4);
    expect_sliced(job);
    EXPECT_EQ(values, tabulate(4 * group_items, [](std::size_t i) { return i / group_items; })) << zero;
  }
}

// PoCL 3 has a copy of such a variable for each form of the kernel's code, and does not claim to support them.
TEST_F(Routes, AProgramScopeVariableCountsEveryItem) {
  if (!is_on("Portable")) GTEST_SKIP() << "the driver has no such variables";
  const cl::Program program = compile(R"(global uint count;
    kernel void k(global uint* out) { out[atomic_inc(&count)] += 1; })",
                                      "-cl-std=CL2.0");
  EXPECT_THAT(run({program, "k"}, 10).second, Each(1U));
}

TEST_F(Routes, AnotherKernelsObstacleDoesNotMatter) {
  const cl::Program program = compile(R"(
    kernel void k(global uint* out) { out[get_global_id(0)] = get_group_id(0); }
    #define get_group_id(d) 7
    kernel void other(global uint* out) { out[get_global_id(0)] = get_group_id(0); })");
  const auto [job, values] = run({program, "k"}, 10);
  expect_sliced(job);
  EXPECT_EQ(values, tabulate(10 * group_items, [](std::size_t i) { return i / group_items; }));
}

TEST_F(Routes, APlainlySmallLaunchIsOneEnqueueAndBuildsNothing) {
  Options options = forcing_options();
  options.max_groups.reset();
  restart(options);
  const cl::Kernel kernel = kernel_of("out[get_global_id(0)] = get_num_groups(0);");
  const int sources = spy::all_sources();
  const auto [job, values] = run(kernel, 500);
  expect_whole(job, "no larger than one slice");
  EXPECT_THAT(values, Each(500U));
  EXPECT_EQ(spy::all_sources(), sources);
}

TEST_F(Routes, APrimeRangeWithNoLocalSizeRunsInWideGroups) {
  constexpr std::size_t width = 4099;
  constexpr std::size_t height = 5;
  const cl::Buffer out = zeros(width * height);
  const cl::Kernel kernel =
      kernel_of("out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += get_global_size(1);");
  const Job job = dispatcher().submit(queue, kernel, {}, {width, height}, {}, {out});
  expect_sliced(job);
  EXPECT_LT(job.progress().total_groups, width * height / 30);
  EXPECT_THAT(download(out), Each(height));
}

TEST_F(Routes, AnUnevenKernelIsSampledThroughATwinOfItsOwn) {
  constexpr std::size_t groups = 520;
  Options options = forcing_options();
  options.max_groups = 40;
  restart(options);
  const auto [job, values] = run(kernel_of(R"(uint i = get_global_id(0), x = get_group_id(0);
    for (uint n = out[i]; n < i % 7; ++n) x += 1000;
    out[i] = x;)"),
                                 groups);
  expect_sliced(job, 40);
  EXPECT_EQ(values, tabulate(groups * group_items, [](std::size_t i) { return i / group_items + i % 7 * 1000; }));
}

}  // namespace
}  // namespace clslice::testing
