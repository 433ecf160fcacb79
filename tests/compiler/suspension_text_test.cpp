// Which kernels are rewritten to suspend, and what they keep. tests/suspension runs them.

#include <fmt/core.h>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

Suspension suspension_of(const std::string& body, const std::string& before = "") {
  Answer answer = ask_compiler(question_about(before + "kernel void k(global uint* out, uint n) {\n" + body + "\n}\n"));
  EXPECT_EQ(answer.facts.failure, "");
  return answer.facts.kernels["k"].suspension;
}

/// The line that defines a macro.
std::string macro_in(const Suspension& suspension, const std::string& name) {
  const std::size_t start = suspension.source.find("#define " + name + " ");
  return start == std::string::npos ? "" : suspension.source.substr(start, suspension.source.find('\n', start) - start);
}

TEST(SuspendingSource, IsNotWrittenForLoopsThatConstantsShowToBeShort) {
  for (const char* body : {"out[0] = n;", "for (int i = 0; i < 64; i++) out[i] += n;", "do { ++*out; } while (0);",
                           "for (int i = 9; i >= 0; i -= 3) barrier(CLK_LOCAL_MEM_FENCE);"}) {
    const Suspension suspension = suspension_of(body);
    EXPECT_EQ(suspension.source, "") << body;
    EXPECT_FALSE(suspension.obstacle) << body;
  }
}

TEST(SuspendingSource, IsWrittenForConstantLoopsThatAreLongOrNeverEnd) {
  for (const char* body : {"for (int i = 0; i < 100000; i++) *out += i;", "for (uint i = 9; i >= 0; i--) ++*out;",
                           "for (uchar i = 0; i <= 255; i++) ++*out;", "for (uint i = 9; i > 0; i -= 2) ++*out;",
                           "for (int i = 0; i < 4; i++) i -= *out;", "again: if (--*out) goto again;"}) {
    EXPECT_THAT(suspension_of(body).source, HasSubstr("CLSLICE_STOP(1)")) << body;
  }
}

TEST(SuspendingSource, KeepsOnlyWhatIsLiveAndCannotBeWorkedOutAgain) {
  const Suspension suspension = suspension_of(R"(
    const uint id = get_global_id(0), twice = 2 * id + n;
    uint dead = out[0], sum = dead, later, table[4] = {n};
    for (uint i = 0; i < n; ++i) { uint inner = i * twice; sum += inner + table[i & 3]++; }
    later = sum; out[id] = later;)");
  EXPECT_THAT(macro_in(suspension, "CLSLICE_SAVE_1"),
              AllOf(HasSubstr("_sum"), HasSubstr("_i;"), HasSubstr("_table["), Not(HasSubstr("_dead")),
                    Not(HasSubstr("_later")), Not(HasSubstr("_inner")), Not(HasSubstr("_twice"))));
  EXPECT_EQ(macro_in(suspension, "CLSLICE_ITEM_BYTES"), "#define CLSLICE_ITEM_BYTES 24u");
}

TEST(SuspendingSource, LeavesOutOnlyTheLanesThatAffectNothingElse) {
  const auto keeps_fourth_lane = [](const std::string& step) {
    const Suspension suspension = suspension_of("float4 v = *out, u = n; float f = 0; while (--*out) { " + step +
                                                    "; } *out = v.x + v.yz.y + v.s1 + dot(u, u) + f;",
                                                "float4 mixed(float4 a) { return a.wzyx; }\n");
    return macro_in(suspension, "CLSLICE_SAVE_1").find("_v.s2, 0)") == std::string::npos;
  };
  for (const char* step : {"v += u", "v = fma(u, v, v * 2.0f - u)", "v = mad(v, v.x, (v))", "v.y *= v.z"})
    EXPECT_FALSE(keeps_fourth_lane(step)) << step;
  for (const char* step :
       {"v += v.wzyx", "v = mixed(v)", "v = normalize(v)", "v *= dot(v, u)", "u = v += u", "u += v", "f += v.w",
        "f += v.hi.x", "f += v[n & 3]", "v += (u = v)", "f += ((float*)&v)[n]", "u = ({ v += u; })",
        "v = as_float4(as_double2(v) * 2)", "vstore4(v, 0, (global float*)out)"})
    EXPECT_TRUE(keeps_fourth_lane(step)) << step;
}

TEST(SuspendingSource, PaysAheadOnlyForALoopThatRunsAllItsTrips) {
  const auto pays_ahead = [](const std::string& loop) {
    return suspension_of(loop).source.find("(int)(clslice_trips") != std::string::npos;
  };
  EXPECT_TRUE(pays_ahead("for (uint i = 0; i < n; ++i) { if (out[i]) continue; ++*out; }"));
  for (const char* loop :
       {"for (uint i = 0; i < n; ++i) if (out[i]) break;", "for (uint i = 0; i < n && out[i]; ++i) {}",
        "for (uint i = 0; i < n; ++i) if (out[i]) return;",
        "for (uint i = 0; i < n; ++i) if (out[i]) goto end; end: ++*out;"})
    EXPECT_FALSE(pays_ahead(loop)) << loop;
}

TEST(SuspendingSource, KeepsWhatWasReadFromSomethingThatChanges) {
  for (const std::string value :
       {"as_int(*out)", "as_int(v.x)", "v.xx.y", "((global uint2*)out)->yy.x", "convert_int(v.y)", "shuffle(v, v).x",
        "(uint4){v.x, 1, 2, 3}.x", "(0, v.x)", "(n ? v : v).x", "v[1]"}) {
    const Suspension suspension =
        suspension_of("uint2 v = n; v += 2; const int first = " + value + "; while (--*out) ++v; *out = first;");
    EXPECT_THAT(macro_in(suspension, "CLSLICE_SAVE_1"), HasSubstr("_first")) << value;
  }
}

TEST(SuspendingSource, KeepsAPointerAsAnOffset) {
  const Suspension suspension = suspension_of("global uint* p = out; while (*p) ++p; *p = n;");
  EXPECT_THAT(macro_in(suspension, "CLSLICE_SAVE_1"),
              HasSubstr("CLSLICE_OFFSET_FROM(__global uchar*, clslice_argument_0"));
}

TEST(SuspendingSource, CountsTheTripsOfACountedLoopAheadAndLeavesItsArithmeticAlone) {
  const std::string source = suspension_of(R"(
    float x = n;
    #pragma unroll 4
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) x = x * M_PI_F + 0.1f;
    *out = x;)")
                                 .source;
  EXPECT_THAT(source, ::testing::ContainsRegex("#pragma unroll 4[^;]*for \\(; clslice_trips != 0;"));
  EXPECT_THAT(source, ::testing::ContainsRegex("_x = clslice_[0-9]+_x \\* M_PI_F \\+ 0.1f;"));
}

TEST(SuspendingSource, CountsUpToABoundInMemoryOnlyIfTheLoopCannotChangeIt) {
  const auto source_of = [](const std::string& bound, const std::string& body) {
    return suspension_of(
               "uint x = n, a[2] = {n}; for (uint i = out[0]; i < " + bound + "; ++i) {" + body + "} *out = x;",
               "uint thrice(uint x) { x *= 3; return x; } void clear(global uint* p) { p[1] = 0; }\n")
        .source;
  };
  const auto is_counted = HasSubstr("for (; clslice_trips != 0;");
  EXPECT_THAT(source_of("out[n + 1]", "x += thrice(out[i]) + abs(a[i & 1]++);"), is_counted);
  for (const char* body : {"out[i] = 0;", "clear(out);", "atomic_dec(out + 1);", "vstore2((uint2)0, 0, out);",
                           "((global uint2*)out)->y = 0;", "mem_fence(CLK_GLOBAL_MEM_FENCE);", "++n;"}) {
    EXPECT_THAT(source_of("out[n]", body), AllOf(HasSubstr("CLSLICE_STOP(1)"), Not(is_counted))) << body;
  }
  for (const char* bound : {"out[i]", "out[x]", "((volatile global uint*)out)[1]", "a[n & 1]"})
    EXPECT_THAT(source_of(bound, "x += a[0]++;"), AllOf(HasSubstr("CLSLICE_STOP(1)"), Not(is_counted))) << bound;
}

TEST(SuspendingSource, FollowsConstantBoundsThroughCalls) {
  const std::string helper = "uint f(uint x, int n) { int i = 0; while (i < n) { ++i; x *= 3; } return x; }\n";
  EXPECT_EQ(suspension_of("*out = f(n, 5) + f(n, 7);", helper).source, "");
  EXPECT_NE(suspension_of("*out = f(n, 5) + f(7, n);", helper).source, "");
}

TEST(SuspendingSource, KeepsBarriersOnlyWhereAllItemsSurelyStopTogether) {
  const auto frame_of = [](const std::string& code) {
    return macro_in(suspension_of("local uint t[4]; uint id = get_local_id(0), end = n;" + code,
                                  "uint twice(uint x) { return 2 * x; } void halve(uint* x) { *x /= 2; }\n"
                                  "void wait(uint n) { while (n--) barrier(CLK_LOCAL_MEM_FENCE); }\n"),
                    "CLSLICE_STOP");
  };
  for (const char* code : {"wait(twice(n) + get_group_id(0)); if (id) return; t[0] = 1;",
                           "for (uint i = 0; i < n; ++i) { if (id == i) t[0] = i; wait(1); if (i == 77) break; }"}) {
    EXPECT_THAT(frame_of(code), HasSubstr("UNIFORM")) << code;
  }
  for (const char* code :
       {"wait(id);", "wait(*out);", "wait(t[0]);", "wait(twice(id));", "if (id) end = 3; wait(end);",
        "id && ++end; wait(end);", "halve(&end); wait(end);", "if (id) wait(n);", "if (id) return; wait(n);",
        "while (end--) { if (id == 9) break; }", "while (end--) { t[0] = 1; if (id == 9) return; }",
        "for (int i = 0; i < 2; ++i) { wait(end); end = id; }", "uint a[2] = {n}; a[id & 1] = 2; wait(a[0]);",
        "for (int i = 0; i < 2; ++i) { switch (id) { case 1: continue; } ++end; } wait(end);",
        "if (id) goto past; end = 1; past: wait(end);", "wait(atomic_inc(out));", "wait(as_int(id));",
        "uint2 v = id; wait(v.xx.y);"}) {
    EXPECT_THAT(frame_of(code), HasSubstr("VOTING")) << code;
  }
}

TEST(SuspendingSource, NamesWhatItCannotHandleAndItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"local uint t[4]; event_t e = async_work_group_copy(t, out, 4, 0);", "a call of async_work_group_copy"},
      {"volatile local uint t[4]; *out = t[1];", "a volatile read of local memory"},
      {"*(global uint*)(size_t)n = 1;", "a cast of an integer to a pointer"},
      {"uint* p = (uint[]){1, 2}; ++*p;", "a pointer to a compound literal"},
      {"union { global uint* p; uint u; } mixed = {out}; ++*mixed.p;", "a union that holds a pointer"},
      {"switch (n) { case 0: while (*out) { case 1: --*out; } }", "a case inside another statement"},
      {"*out = ({ while (*out) --*out; 1; });", "an expression that is not standard C"},
      {"*out = __func__[0];", "__func__"}};
  for (const auto& [statement, construct] : cases) {
    const Suspension suspension = suspension_of(statement + "\nwhile (out[1]) --out[1];");
    EXPECT_EQ(suspension.source, "") << statement;
    ASSERT_TRUE(suspension.obstacle) << statement;
    EXPECT_THAT(suspension.obstacle->what, HasSubstr(construct));
    EXPECT_EQ(suspension.obstacle->line, 2U) << statement;
  }
}

TEST(SuspendingSource, DoesNotInlineAFunctionUnderAnotherContraction) {
  const std::string helper = "float f(float x, uint n) { while (n--) x = x * x + 1; return x; }\n";
  const std::string off = "#pragma OPENCL FP_CONTRACT OFF\n";
  EXPECT_TRUE(suspension_of("*out = f(2, n);", helper + off).obstacle);
  EXPECT_NE(suspension_of("*out = f(2, n);", off + helper + off).source, "");
}

TEST(SuspendingSource, KeepsTheContractionThatLinkedUnitsStartWith) {
  const std::string top = "#pragma OPENCL FP_CONTRACT OFF\nfloat f(float x, uint n);\n";
  Question question = question_about(top + "kernel void k(global float* out, uint n) { *out = f(2, n); }\n");
  question.recipe.units.push_back(
      {top + "float f(float x, uint n) { while (n--) x = x * x + 1; return x; }\n", "", {}});
  question.recipe.link_options = "";
  EXPECT_THAT(ask_compiler(question).facts.kernels["k"].suspension.source, HasSubstr("FP_CONTRACT OFF"));
}

TEST(SuspendingSource, RefusesQuicklyWhereInliningWouldExplode) {
  std::string helpers = "uint f0(uint n) { while (n > 9) n /= 3; return n; }\n";
  for (int level = 1; level <= 30; ++level)
    helpers += fmt::format("uint f{0}(uint n) {{ return f{1}(n) + f{1}(n + 1); }}\n", level, level - 1);
  const Suspension suspension = suspension_of("*out = f30(n);", helpers);
  ASSERT_TRUE(suspension.obstacle);
  EXPECT_THAT(suspension.obstacle->what, HasSubstr("over 512 loops"));
}

}  // namespace
}  // namespace clslice::testing
