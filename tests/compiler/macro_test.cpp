// Which macros are the driver's to decide, and what flattening leaves for it.

#include "compiler/fixture.hpp"

namespace clslice::testing {
namespace {

std::map<std::string, bool> open_in(const std::string& source, const std::string& options = "") {
  return ask_compiler(question_about(source, options)).open_macros;
}

TEST(OpenMacros, AreNoneIfTheProgramDecidesAllThatItTests) {
  EXPECT_THAT(open_in(kernel_storing("M_PI_F + CLK_LOCAL_MEM_FENCE")), IsEmpty());
  EXPECT_THAT(open_in("#define A 1\n#undef B\n#if A && C > 1 && !defined B && !B && true\n#endif\n", "-DC=2"),
              IsEmpty());
}

TEST(OpenMacros, AreAllOtherNamesThatAConditionalTests) {
  EXPECT_THAT(open_in("#ifdef cl_khr_fp64\n#endif\n#ifndef M_PI\n#endif\n#define VERSION __OPENCL_C_VERSION__\n"
                      "#if defined(__clang__) && VERSION > 100\n#elif defined A || B\n#endif\n"),
              ElementsAre(Pair("A", false), Pair("B", true), Pair("M_PI", false), Pair("__OPENCL_C_VERSION__", true),
                          Pair("__clang__", false), Pair("cl_khr_fp64", false)));
  EXPECT_THAT(open_in("#pragma push_macro(\"A\")\n#undef A\n#pragma pop_macro(\"A\")\n#ifdef A\n#endif\n"),
              ElementsAre(Pair("A", false)));
}

TEST(OpenMacros, AreSettledInRounds) {
  Question question = question_about("#ifndef VENDOR\n#error unknown\n#elif VENDOR == -2 && ULONG_MAX > 1\n" +
                                     kernel_storing("VENDOR+ULONG_MAX") + "#endif\n");
  const Answer first = ask_compiler(question);
  EXPECT_EQ(first.facts.failure, "line 2: unknown");
  EXPECT_THAT(first.open_macros, ElementsAre(Pair("VENDOR", false)));

  question.macros["VENDOR"] = {true, std::nullopt};
  EXPECT_THAT(ask_compiler(question).open_macros, ElementsAre(Pair("ULONG_MAX", true), Pair("VENDOR", true)));

  question.macros = {{"VENDOR", {true, -2}}, {"ULONG_MAX", {true, -1}}};
  EXPECT_THAT(ask_compiler(question).open_macros, IsEmpty());
  EXPECT_THAT(twin_of(question), ::testing::ContainsRegex("= VENDOR *[+] *ULONG_MAX *;"));
}

TEST(OpenMacros, DecideTheVerdict) {
  Question question = question_about(
      "#ifdef cl_khr_fp16\n#define ID get_global_id\n#else\n#define ID get_group_id\n#endif\n"
      "kernel void k(global int* out) { out[ID(0)] = 1; }");
  question.macros["cl_khr_fp16"] = {false, std::nullopt};
  EXPECT_THAT(ask_compiler(question).facts.kernels.at("k").range_queries, Not(IsEmpty()));
  question.macros["cl_khr_fp16"].is_defined = true;
  EXPECT_THAT(ask_compiler(question).facts.kernels.at("k").range_queries, IsEmpty());
}

TEST(OpenMacros, IncludeVersionsThatCodeReads) {
  Question question = question_about(kernel_storing("__OPENCL_VERSION__"));
  EXPECT_THAT(ask_compiler(question).open_macros, ElementsAre(Pair("__OPENCL_VERSION__", true)));
  question.macros["__OPENCL_VERSION__"] = {true, 300};
  EXPECT_THAT(twin_of(question), HasSubstr("__OPENCL_VERSION__"));
}

TEST(OpenMacros, ComeFromEveryUnitAlsoAfterAFailure) {
  EXPECT_THAT(ask_compiler(link_of({"#ifndef A\n#error\n#endif\n", "#ifdef B\n#endif\n"})).open_macros,
              ElementsAre(Pair("A", false), Pair("B", false)));
}

TEST(OpenMacros, CannotStandForQuestionsToTheDriversCompiler) {
  Question question = question_about("#ifdef __has_builtin\n#if __has_builtin(__builtin_expect)\n#endif\n#endif\n");
  question.macros["__has_builtin"] = {true, std::nullopt};
  EXPECT_EQ(ask_compiler(question).facts.failure, "line 2: only the driver can answer __has_builtin");
  question.macros["__has_builtin"].is_defined = false;
  EXPECT_EQ(ask_compiler(question).facts.failure, "");
}

TEST(Flattening, LeavesTheLanguagesMacrosToTheDriver) {
  Question question = question_about("#ifndef M_PI_F\n#define M_PI_F 3\n#endif\n#undef M_E\n#define TWICE(x) 2*x\n" +
                                     kernel_storing("TWICE(as_int(FLT_MAX)) + M_PI_F"));
  question.macros["M_PI_F"] = {true, std::nullopt};
  EXPECT_THAT(twin_of(question), AllOf(HasSubstr("2*as_int(FLT_MAX) + M_PI_F"), HasSubstr("\n#undef M_E\n")));
}

TEST(Flattening, KeepsTokensApart) {
  EXPECT_THAT(twin_of("#define MINUS -\n#define NOTHING\n" + kernel_storing("1-MINUS-NOTHING-1")),
              HasSubstr("1- - - -1"));
}

TEST(Flattening, KeepsPragmasInPlace) {
  EXPECT_THAT(twin_of("#define OFF ON\n#define N 4\n#define UNROLL _Pragma(\"unroll N\")\n"
                      "kernel void k(global int* out) {\n#pragma OPENCL FP_CONTRACT OFF\n"
                      "UNROLL for (int i = 0; i < 8; ++i) out[i] = get_group_id(0);\n}"),
              HasSubstr("{\n#pragma OPENCL FP_CONTRACT OFF\n#pragma unroll 4\n#line 6 \"<source>\"\n       for ("));
}

TEST(Flattening, GivesNoTwinWhereTheDriverWouldExpandOtherwise) {
  EXPECT_EQ(twin_of(kernel_storing("__TIME__[7]")), "");
  EXPECT_EQ(twin_of(kernel_storing("__FILE__[0]")), "");
  EXPECT_EQ(twin_of(kernel_storing("sizeof(__PRETTY_FUNCTION__)")), "");
  EXPECT_EQ(twin_of("#define S(x) #x\n#define TEXT(x) S(x)\n" + kernel_storing("sizeof(TEXT(FLT_MAX))")), "");
  EXPECT_EQ(twin_of(kernel_storing("1") + "#define uint int\n" + "int f(void) { return as_uint(1.0f) > -1; }"), "");
}

}  // namespace
}  // namespace clslice::testing
