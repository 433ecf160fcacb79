// What a twin's source holds, and when there is none.

#include "compiler/fixture.hpp"

namespace clslice::testing {
namespace {

TEST(TwinText, HoldsOnlyWhatTheKernelNeeds) {
  const std::string twin = twin_of(R"(
constant int wanted_table[2] = {1, 2};
constant int spare_table[2] = {3, 4};
constant int sizing_table[3] = {0};
typedef int Row[sizeof(sizing_table)];
__attribute__((always_inline)) int spare_helper(void) __attribute__((const));
int spare_helper(void) { return spare_table[0]; }
int wanted_helper(int i) { return wanted_table[i]; }
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void spare_kernel(global int* out) {
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma unroll
  for (int i = 0; i < 4; ++i) out[i] = spare_helper();
}
)" + kernel_storing("wanted_helper(1)"));
  EXPECT_THAT(twin, AllOf(HasSubstr("wanted_table[2]"), HasSubstr("sizing_table[3]"), HasSubstr("cl_khr_fp64"),
                          HasSubstr("int wanted_helper(int i) {"), HasSubstr("#line 15 \"<source>\"\nkernel void k(")));
  for (const char* absent : {"spare", "reqd_work", "((const))", "unroll", "FP_CONTRACT", "get_num_groups"}) {
    EXPECT_THAT(twin, Not(HasSubstr(absent)));
  }
  EXPECT_EQ(failure_of(twin), "");
}

TEST(TwinText, KeepsVariablesThatClangFoldsAway) {
  const std::string twin = twin_of(R"(
constant sampler_t nearest = CLK_FILTER_NEAREST;
constant int width = 8;
constant int factor = 2;
__attribute__((reqd_work_group_size(width, 1, 1))) kernel void k(global float4* out, read_only image2d_t in) {
#pragma unroll factor
  for (int i = 0; i < 4; ++i) out[get_group_id(0)] += read_imagef(in, nearest, (int2)(i));
})");
  EXPECT_THAT(twin, AllOf(HasSubstr("nearest ="), HasSubstr("width ="), HasSubstr("factor =")));
}

TEST(TwinText, IsEmptyWhereNoneIsNeededOrPossible) {
  EXPECT_EQ(twin_of("kernel void k(global int* out) { out[get_global_id(0)] = 1; }"), "");
  EXPECT_EQ(twin_of("int elsewhere(void);\n" + kernel_storing("elsewhere()")), "");
  EXPECT_EQ(twin_of("global int count;\n" + kernel_storing("count"), "-cl-std=CL2.0"), "");
  EXPECT_EQ(twin_of("constant int clslice_twin_launch = 1;\n" + kernel_storing("clslice_twin_launch")), "");
  EXPECT_EQ(twin_of("typedef int F(void);\nF f;\nint f(void) { return get_group_id(1); }\n" + kernel_storing("f()")),
            "");
  EXPECT_EQ(twin_of("int f(void) { return 1; }\ntypedef __typeof__(f()) T;\n" + kernel_storing("(T)1")), "");
}

TEST(TwinText, IsLeftToThePreludeForAMarkedLoop) {
  const Answer answer = ask_compiler(question_about(R"(
#include "resumable.h"
kernel void marked(global uint* out, uint steps CLSLICE_RESUMABLE) {
  uint x = get_group_id(0), i = 0;
  CLSLICE_RESUME(CLSLICE_KEEP(uint, x) CLSLICE_KEEP(uint, i));
  CLSLICE_FOR(i, steps) x = x * x + 1;
  CLSLICE_SUSPEND(CLSLICE_KEEP(uint, x) CLSLICE_KEEP(uint, i));
  out[get_global_id(0)] = x;
}
)" + kernel_storing("1"),
                                                    "-I \"" KERNEL_FOLDER "\""));
  ASSERT_EQ(answer.facts.failure, "");
  EXPECT_TRUE(answer.facts.kernels.at("marked").has_marked_loop);
  EXPECT_EQ(answer.facts.kernels.at("marked").twin_source, "");
  EXPECT_FALSE(answer.facts.kernels.at("k").has_marked_loop);
  EXPECT_NE(answer.facts.kernels.at("k").twin_source, "");
}

TEST(TwinText, OfAnUnevenKernelAlsoComesUnchanged) {
  const std::string uneven =
      "kernel void uneven(global int* out) { for (int i = 0; i < get_group_id(0); ++i) out[i] += 1; }\n";
  const Answer answer = ask_compiler(question_about(kernel_storing("1") + uneven));
  EXPECT_EQ(answer.facts.kernels.at("uneven").own_source, "#line 2 \"<source>\"\n" + uneven);
  EXPECT_EQ(answer.facts.kernels.at("k").own_source, "");
}

TEST(TwinText, OfALinkIsEmptyWhereUnitsWouldDisturbEachOther) {
  const std::string caller = "int f(void);\n" + kernel_storing("f() + min(1, 2)");
  const std::string callee = "int f(void) { return 1; }\n";
  EXPECT_NE(twin_of(link_of({callee, caller})), "");
  EXPECT_EQ(twin_of(link_of({"#pragma OPENCL FP_CONTRACT OFF\n" + callee, caller})), "");
  EXPECT_EQ(twin_of(link_of({"static int min(int a, int b) { return 7; }\n" + callee, caller})), "");
  EXPECT_EQ(twin_of(link_of({"static constant int n = 1;\n" + callee, "static constant int n = 2;\n" + caller})), "");

  Question question = link_of({callee, caller});
  question.recipe.units[0].options = "-cl-fast-relaxed-math";
  EXPECT_EQ(twin_of(question), "");
  question = link_of({callee, caller});
  question.recipe.link_options = "-cl-denorms-are-zero";
  EXPECT_EQ(twin_of(question), "");
}

}  // namespace
}  // namespace clslice::testing
