// Kernels with no marks, suspended by the compiler. tests/suspension has random ones, and tests/model their timing.

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using namespace std::chrono_literals;

#define REQUIRE_COMPILER() \
  if (!has_compiler()) GTEST_SKIP() << "only the compiler suspends a kernel"

constexpr const char* chain_source = R"(
  uint chain(uint x, uint steps) { for (uint i = 0; i < steps; ++i) x = x * 1664525u + i; return x; }
  kernel void one(global uint* out, uint steps) { out[get_global_id(0)] += chain(get_global_id(0), steps); }
  kernel void other(global uint* out, uint steps) { out[get_global_id(0)] += chain(7, steps); }
  kernel void endless(volatile global uint* out) { for (uint i = 1; i > 0 || out[0] == 0; i += 2) out[1] = i; })";

class Suspension : public DeviceTest {
 protected:
  static constexpr std::size_t groups = 5;

  void configure(const char* suspend, std::uint64_t fuel, bool verify = false) {
    Options options = forcing_options();
    options.set("suspend", suspend);
    options.max_fuel = fuel;
    options.verify = verify;
    restart(options);
  }

  /// Of a kernel(out, steps), whose output must be that of a plain launch.
  Statistics compare(const cl::Program& program, const char* name, cl_uint steps) {
    cl::Kernel kernel(program, name);
    const cl::Buffer plain = zeros(groups * group_items);
    kernel.setArg(0, plain);
    kernel.setArg(1, steps);
    queue.enqueueNDRangeKernel(kernel, {}, groups * group_items, group_items);
    const Values expected = download(plain);

    const cl::Buffer out = zeros(groups * group_items);
    const Job job = submit(kernel, groups, {out, steps});
    job.wait();
    EXPECT_EQ(download(out), expected) << name;
    return job.statistics();
  }
};

// The generator leaves these out, mostly because C does not define them. Programs still rely on what Clang does.
TEST_F(Suspension, KeepsTheOrderOfOperandsAndTheMeaningOfLocalTypes) {
  REQUIRE_COMPILER();
  configure("always", 2);
  const cl::Program program = compile(R"(
    uint next(uint* seed) { return *seed = *seed * 1664525u + 1013904223u; }
    uint skip(uint* seed, uint n) { while (n--) next(seed); return *seed; }
    uint step_of(uint x) { return x + 1; }
    uint three(uint a, uint b, uint c) { return a ^ b * 3 ^ c * 5; }
    uint again(uint x, uint n) { for (uint i = n; i != 0; --i) x = step_of(x) * 3; return x; }
    kernel void k(global uint* out, uint steps) {
      typedef struct { uint count; union { float real; uint bits; }; } Tally;
      enum { cells = 3 };
      const int length = cells + 1;
      struct { ushort small[length]; } nameless = {{1, 2}};
      Tally tally = {.count = 1};
      uint seed = get_global_id(0), step_of = 9;
      uint x = seed * 3 + next(&seed) - skip(&seed, steps) + seed;
      x += three(next(&seed), skip(&seed, steps), next(&seed));
      const uint4 lanes = (uint4)(next(&seed), skip(&seed, 2), seed, as_uint(as_float(skip(&seed, 3) >> 9)));
      seed += skip(&seed, steps);
      for (uchar c = 250; c != 3; ++c) tally.bits += again(step_of, c & 3) + nameless.small[c % length]++;
      out[get_global_id(0)] += x + lanes.x + lanes.y * 3 + lanes.z * 5 + lanes.w + seed + tally.bits + tally.count;
    })");
  EXPECT_GT(compare(program, "k", 5).slices, 20U);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Suspension, KeepsPaddingAndVariablesBelowALabelAndCopiesStructsWhenClangDoes) {
  REQUIRE_COMPILER();
  if (quirks.crashes_on_rare_code) GTEST_SKIP() << "rusticl gets structs that are passed by value wrong";
  configure("always", 1);
  const cl::Program program = compile(R"(
    typedef struct { uchar tag; uint value; } Padded;
    uint grow(Padded* p, uint n) { while (n--) p->value += 3; return p->value; }
    Padded make(uint* place, uint n) { Padded p = {1, 2}; grow(&p, n); ++*place; return p; }
    uint first(Padded p, uint x) { return p.value * 7 + x; }
    uint slowly(Padded p, uint x) { return grow(&p, x & 3); }
    uint same(uint x, uint n) { for (uint i = 0; i < n; ++i) x = x * 3 + i; return x; }
    uint jumping(uint x, uint n) {
      int is_first = 1;
      top: if (!is_first) goto skip;
      uint later = x;
      skip: later += 3; is_first = 0;
      if (--n) goto top;
      return later; }
    kernel void k(global uint* out, uint steps) {
      Padded all[2] = {{0}}, one = {1, 2};
      const int count = sizeof(all) / sizeof(all[0]);
      uint x = get_global_id(0), place = 0, pair[2] = {x, same(x++, steps)};
      uint4 lanes = (uint4)(x);
      all[place] = make(&place, steps);
      x += all[0].value + first(one, grow(&one, steps)) + pair[0] + jumping(x, steps);
      x += slowly(one, grow(&one, steps));
      uchar* bytes = (uchar*)all;
      for (uint i = 0; i < steps + count; ++i) bytes[i] = i + 1;
      for (uint i = 0; i < steps + count; ++i) lanes += bytes[i] * (uint4)(same(x, 2));
      out[get_global_id(0)] += x + lanes.w + pair[1]; })");
  EXPECT_GT(compare(program, "k", 6).slices, 20U);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Suspension, KeepsSubscriptsByTheCounterAndTheLanesThatAreUsed) {
  REQUIRE_COMPILER();
  configure("always", 3);
  const cl::Program program = compile(R"(kernel void k(global uint* out, uint steps) {
    uint table[40];
    float4 sum = (float4)(1, 2, 3, 4), turned = sum;
    for (uint i = 0; i < steps; ++i) { table[i] = i * get_global_id(0) % 11; if (i % 3) continue; table[(i)] += i; }
    for (uint i = 5; i < steps; ++i) { sum += (float)table[i]; turned = turned.wxyz + (float)table[i]; }
    out[get_global_id(0)] = sum.x + 3 * sum.z + 1000 * turned.x; })");
  EXPECT_EQ(compare(program, "k", 40).slice_iterations, 3U);
}

TEST_F(Suspension, ASampledLaunchRunsEachGroupOnce) {
  REQUIRE_COMPILER();
  Options options;
  options.max_fuel = 7;
  restart(options);
  constexpr std::size_t many_groups = 600;
  const cl::Program program = compile(R"(kernel void k(global uint* out, uint most) {
    const uint steps = get_group_id(0) == 1000000 ? most : get_group_id(0) % 20;
    for (uint i = 0; i < steps; ++i) if (get_local_id(0) == 0) ++out[get_group_id(0)]; })");
  const cl::Buffer out = zeros(many_groups);
  const Job job = submit(cl::Kernel(program, "k"), many_groups, {out, 1'000'000'000U});
  const Values counts = download(out);
  for (std::size_t group = 0; group < many_groups; ++group) ASSERT_EQ(counts[group], group % 20) << group;
  EXPECT_NE(job.statistics().slice_iterations, 0U);
}

TEST_F(Suspension, TheOptionChoosesByKernel) {
  REQUIRE_COMPILER();
  configure("Always, other = OFF", 4);
  const cl::Program program = compile(chain_source);
  EXPECT_EQ(compare(program, "one", 30).slice_iterations, 4U);
  EXPECT_EQ(compare(program, "other", 30).slice_iterations, 0U);
  configure("auto", 4);
  EXPECT_EQ(compare(program, "one", 30).slice_iterations, 0U) << "its arguments show it to be short";
}

TEST_F(Suspension, WhatCannotBeRewrittenIsNamedOnceAndSlicedBetweenGroups) {
  REQUIRE_COMPILER();
  configure("always", 1);
  const cl::Program program = compile(R"(kernel void k(global uint* out, uint steps) {
    uint x = get_global_id(0), i = 0;
    if (x & 1) goto inside;
    for (; i < steps; ++i) { x *= 3; inside: ++x; }
    out[get_global_id(0)] += x; })");
  for (int launch = 0; launch < 2; ++launch) EXPECT_EQ(compare(program, "k", 9).slice_iterations, 0U);
  EXPECT_THAT(warnings(), ElementsAre("kernel 'k' is not suspended: it has a goto into a loop (line 3)"));
}

TEST_F(Suspension, AnEndlessKernelCanBePausedAndCancelled) {
  REQUIRE_COMPILER();
  REQUIRE_ASYNCHRONY();
  configure("auto", 1000);
  const Job job = submit(cl::Kernel(compile(chain_source), "endless"), 1, {zeros(2)});
  ASSERT_TRUE(eventually([&] { return job.progress().iterations > 5000; }));
  job.pause();
  ASSERT_TRUE(eventually([&] { return job.status() == JobStatus::paused; }));
  job.cancel();
  job.wait();
  EXPECT_EQ(job.status(), JobStatus::cancelled);
}

TEST_F(Suspension, TheFractionMovesDuringACountedLoop) {
  REQUIRE_COMPILER();
  REQUIRE_ASYNCHRONY();
  configure("always", 100);
  constexpr cl_uint steps = 1'000'000;
  const Job job = submit(cl::Kernel(compile(chain_source), "one"), 1, {zeros(group_items), steps});
  Progress progress;
  ASSERT_TRUE(eventually([&] { return (progress = job.progress()).iterations > 1000; }));
  job.cancel();
  job.wait();
  EXPECT_NEAR(progress.fraction() / (static_cast<double>(progress.iterations) / steps), 1, 0.3);
}

TEST_F(Suspension, GroupsThatWaitForOneAnotherAllFinish) {
  REQUIRE_COMPILER();
  configure("auto", 20);
  const cl::Program program = compile(R"(kernel void meet(global uint* arrived) {
    if (get_local_id(0) != 0) return;
    atomic_inc(arrived);
    while (atomic_add(arrived, 0) < get_num_groups(0)) {}
    atomic_inc(arrived + 1); })");
  const cl::Buffer arrived = zeros(2);
  submit(cl::Kernel(program, "meet"), 11, {arrived}).wait();
  EXPECT_THAT(download(arrived), Each(11U));
}

TEST_F(Suspension, VerifyLeavesTheResultsAloneAndSaysThatTheyAgree) {
  REQUIRE_COMPILER();
  configure("auto", 50, true);
  const cl::Program program = compile(chain_source);
  for (int launch = 0; launch < 4; ++launch) compare(program, "one", 40);
  EXPECT_THAT(warnings(), ElementsAre("kernel 'one' gives the same results whole and sliced"));
}

TEST_F(Suspension, VerifyKeepsArgumentsThatShareMemoryTogether) {
  REQUIRE_COMPILER();
  configure("auto", 50, true);
  // Apart from each other, the two would make the loop too long for the trials' time limit.
  const cl::Program program = compile(R"(kernel void k(global uint* all, global volatile uint* part) {
    if (get_global_id(0) != 0) return;
    all[1024] += 5;
    for (ulong i = 0; i < (part[0] == 5 ? 3 : ~0ul); ++i) ++all[0]; })");
  cl::Buffer all = zeros(2048);
  const cl_buffer_region region{4096, 64};
  submit(cl::Kernel(program, "k"), 1, {all, all.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region)}).wait();
  EXPECT_EQ(download(all)[0], 3U);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the same results")));
}

TEST_F(Suspension, VerifyCatchesAVariableThatTheMarksLeaveOut) {
  REQUIRE_COMPILER();
  configure("auto", 50, true);
  const cl::Program program = compile(resumable_header() + R"(
    kernel void k(global uint* unused, global uint* out, uint steps CLSLICE_RESUMABLE) {
      uint x = 1, i = 0;
      CLSLICE_RESUME(CLSLICE_KEEP(uint, i));
      CLSLICE_FOR(i, steps) x = x * 3 + 1;
      CLSLICE_SUSPEND(CLSLICE_KEEP(uint, i));
      out[get_global_id(0)] = x; })");
  submit(cl::Kernel(program, "k"), 1, {zeros(1), zeros(group_items), 20U}).wait();
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("DIFFERS when it is resumed by its marks"),
                                            HasSubstr("of argument 1 ('out')"), HasSubstr("every variable"))));
}

TEST_F(Suspension, VerifyTellsAKernelThatDiffersFromItself) {
  REQUIRE_COMPILER();
  configure("auto", 50, true);
  // Memory that is declared read-only has no copy, so what one trial writes there is seen by the next.
  const cl::Program program =
      compile("kernel void k(global uint* out, global uint* runs) { *out = atomic_inc(runs); }");
  cl_uint zero = 0;
  const cl::Buffer runs(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof zero, &zero);
  if (!is_on("Portable")) GTEST_SKIP() << "other drivers may refuse the write";
  submit(cl::Kernel(program, "k"), 1, {zeros(1), runs}).wait();
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("cannot be verified: it differs from itself")));
}

}  // namespace
}  // namespace clslice::testing
