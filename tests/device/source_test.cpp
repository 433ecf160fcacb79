// Where a kernel's code comes from, and when it must run whole.

#include "fixture.hpp"
#include "spy.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {
namespace {

class Sources : public DeviceTest {
 protected:
  cl::Kernel kernel_from(const std::string& source, const std::string& options = "") const {
    return {compile(source, options), "k"};
  }

  /// Runs a kernel that must write `base` plus its group's id to each item.
  Job run_groups(const cl::Kernel& kernel, std::size_t base = 0) {
    const auto [job, values] = run(kernel, 7);
    EXPECT_EQ(values, tabulate(28, [&](std::size_t i) { return base + i / group_items; }));
    return job;
  }

  const std::string plain = "kernel void k(global uint* out) { out[get_global_id(0)] = get_group_id(0); }";
  const std::string including = R"(
    #include "value.h"
    kernel void k(global uint* out) { out[get_global_id(0)] = value(); })";

  void write_header(int base) const {
    folder.write("value.h", "uint value(void) { return " + std::to_string(base) + " + get_group_id(0); }\n");
  }

  const TemporaryFolder folder;
  const std::string include_option = "-I " + folder.path().string();
};

TEST_F(Sources, IdsInHelpersMacrosAndOptions) {
  expect_sliced(run_groups(kernel_from(R"(
    #define ASK(what) get_##what(0)
    size_t inner(void) { return ASK(group_id); }
    size_t outer(void) { return inner() + FROM_OPTION(0) - 7; }
    kernel void called(global uint* out) { out[get_global_id (0)] = outer(); }
    kernel void k(global uint* out) { called(out); })",
                                       "-DFROM_OPTION=get_num_groups")));
}

TEST_F(Sources, StrictOptionsAndCommonMacroNames) {
  expect_sliced(run_groups(kernel_from(plain, "-cl-std=CL1.1 -Werror -Dd=1 -Dindex=2 -Dword=3 -Dfirst=4 -DN=5")));
}

// NVIDIA cannot build one with -cl-kernel-arg-info.
TEST_F(Sources, AProgramMayHaveAKernelWithoutParameters) {
  expect_sliced(run_groups(kernel_from(plain + "kernel void nothing(void) {}")));
}

TEST_F(Sources, LineNumbersAndLineEndsAreKept) {
  expect_sliced(run_groups(kernel_from("kernel void k(global uint* out) {\r\n"
                                       "  out[get_global_id(0)] = get_group_id(0) + __LINE__;\r\n"
                                       "} // No line end"),
                           2));
}

TEST_F(Sources, IdsInAnIncludedFile) {
  write_header(100);
  const cl::Kernel kernel = kernel_from(including, include_option);
  expect_sliced(run_groups(kernel, 100));

  // The twin exists by now, and must not be lost or rebuilt.
  write_header(200);
  expect_sliced(run_groups(kernel, 100));
  expect_sliced(run_groups(kernel_from(including, include_option), 200));
}

TEST_F(Sources, AnIncludeThatChangedAfterTheBuildIsNotUsed) {
  write_header(100);
  const cl::Kernel kernel = kernel_from(including, include_option);
  write_header(200);
  expect_whole(run_groups(kernel, 100), "included files");
}

TEST_F(Sources, AnIncludeThatVanishedIsNotNeeded) {
  write_header(100);
  const cl::Kernel kernel = kernel_from(including, include_option);
  std::filesystem::remove(folder.path() / "value.h");
  expect_whole(run_groups(kernel, 100), "included files");
}

TEST_F(Sources, AnIncludeWrittenBeforeAnUnseenBuildRunsWhole) {
  write_header(100);
  const cl::Program program = compile(including, include_option);
  expect_sliced(run_groups(cl::Kernel(program, "k"), 100));
  write_header(200);
  program.build(include_option.c_str());
  expect_whole(run_groups(cl::Kernel(program, "k"), 200), "clslice::build");
}

TEST_F(Sources, AnOldIncludeNeedsNoSeenBuild) {
  const cl::Program program(context, "#include \"" RESUMABLE_HEADER "\"\n" + plain, true);
  expect_sliced(run_groups(cl::Kernel(program, "k")));
}

TEST_F(Sources, AnUnseenBuildInAnotherFolderGetsNoTwinOfThisOnesFiles) {
  namespace fs = std::filesystem;
  const fs::path first_folder = fs::current_path();
  folder.write("resumable.h", "#define BASE 100\n");
  fs::current_path(folder.path());
  const cl::Program program(context, R"(#include "resumable.h"
    #ifndef BASE
    #define BASE 200
    #endif
    kernel void k(global uint* out) { out[get_global_id(0)] = BASE + get_group_id(0); })");
  program.build("-I .");
  // Its header of that name is older than this process.
  fs::current_path(fs::path(RESUMABLE_HEADER).parent_path());
  expect_whole(run_groups(cl::Kernel(program, "k"), 100), "working folder");
  fs::current_path(first_folder);
}

TEST_F(Sources, AnIntrinsicInAnIncludedFileRunsWhole) {
  REQUIRE_PRELUDE();
  folder.write("value.h", R"(
    #ifdef OTHER_VENDOR
    uint value(void) { return __builtin_amdgcn_workgroup_id_x(); }
    #else
    uint value(void) { return get_group_id(0); }
    #endif)");
  expect_whole(run_groups(kernel_from(including, include_option)), "__builtin_amdgcn_workgroup_id_x");
}

TEST_F(Sources, ATestForAnIdMacroRunsWhole) {
  REQUIRE_PRELUDE();
  expect_whole(run_groups(kernel_from("#ifdef get_global_size\n#define get_local_id(d) 0\n#endif\n" + plain)),
               "tests whether 'get_global_size'");
}

TEST_F(Sources, AnOptionThatReachesIntoThePreludeRunsWhole) {
  REQUIRE_PRELUDE();
  if (is_on("Portable")) GTEST_SKIP() << "the driver's own headers do not build with it";
  expect_whole(run_groups(kernel_from(plain, "-Dget_work_dim()=1")), "'get_work_dim'");
}

TEST_F(Sources, IdMacrosForAnotherLanguageDoNoHarm) {
  expect_sliced(run_groups(kernel_from("#ifdef __CUDACC__\n#define get_group_id(d) blockIdx.x\n#endif\n" + plain)));
}

TEST_F(Sources, OptionsFromTheEnvironmentAreNotMixedUp) {
  if (!is_on("Oclgrind")) GTEST_SKIP() << "the driver has no such variable, or reads it only once";
  for (const std::size_t base : {100, 200}) {
    setenv("OCLGRIND_BUILD_OPTIONS", ("-DBASE=" + std::to_string(base)).c_str(), 1);
    expect_sliced(run_groups(
        kernel_from("kernel void k(global uint* out) { out[get_global_id(0)] = BASE + get_group_id(0); }"), base));
  }
  unsetenv("OCLGRIND_BUILD_OPTIONS");
}

TEST_F(Sources, OptionsThatEnterTheEnvironmentLaterStayOutOfTheTwin) {
  if (!is_on("Oclgrind")) GTEST_SKIP() << "the driver has no such variable, or reads it only once";
  const cl::Kernel kernel = kernel_from(plain);
  run(kernel, 1).first.wait();
  setenv("OCLGRIND_BUILD_OPTIONS", "-cl-single-precision-constant", 1);
  expect_whole(run_groups(kernel), "environment");
  unsetenv("OCLGRIND_BUILD_OPTIONS");
}

TEST_F(Sources, AProgramBuiltAgainGetsANewTwin) {
  const cl::Program program(context,
                            "kernel void k(global uint* out) { out[get_global_id(0)] = BASE + get_group_id(0); }");
  for (const std::size_t base : {100, 200}) {
    build(program, "-DBASE=" + std::to_string(base));
    expect_sliced(run_groups(cl::Kernel(program, "k"), base));
  }
}

TEST_F(Sources, ARedefinedIdFunctionRunsWhole) {
  REQUIRE_PRELUDE();
  const std::string warning = is_on("Oclgrind") ? "" : "#warning once\n";  // Oclgrind ignores -w.
  const cl::Kernel kernel = kernel_from("#undef get_group_id\n" + warning + plain);
  ::testing::internal::CaptureStderr();
  expect_whole(run_groups(kernel), "redefines");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Sources, ABinaryRunsWholeWithOneWarning) {
  const cl::Kernel kernel(from_binary(compile(plain)), "k");
  expect_whole(run_groups(kernel), "binary");
  expect_whole(run_groups(kernel), "binary");
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("'k' runs whole"), HasSubstr("offset_safe"))));
}

TEST_F(Sources, AnOffsetSafeBinaryIsSliced) {
  Options options = forcing_options();
  options.offset_safe = {"k"};
  restart(options);
  const cl::Kernel kernel(from_binary(compile(R"(
    kernel void k(global uint* out) { out[(get_global_id(1) - 2) * 20 + get_global_id(0) - 5] += get_work_dim(); })")),
                          "k");
  const cl::Buffer out = zeros(140);
  expect_sliced(dispatcher().submit(queue, kernel, {5, 2}, {20, 7}, {4, 1}, {out}));
  EXPECT_THAT(download(out), Each(2U));
}

TEST_F(Sources, AnExemptKernelRunsWhole) {
  Options options = forcing_options();
  options.exempt = {"other", "k"};
  restart(options);
  expect_whole(run_groups(kernel_from(plain)), "exempt");
}

TEST_F(Sources, ProgramScopeVariablesRunWhole) {
  if (quirks.crashes_on_rare_code) GTEST_SKIP() << "the driver crashes on program-scope variables";
  cl::Kernel kernel;
  try {
    kernel = kernel_from(R"(
      global uint base = 100;
      kernel void set(void) { base = 200; }
      kernel void k(global uint* out) { out[get_global_id(0)] = base + get_group_id(0); })",
                         "-cl-std=CL2.0");
  } catch (const Error&) {
    GTEST_SKIP() << "the driver has no program-scope variables";
  }
  ::testing::internal::CaptureStderr();
  expect_whole(run_groups(kernel, 100), "program-scope");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Sources, WhatLooksLikeAVariableIsNoneInALanguageWithoutThem) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "its default language has them";
  expect_sliced(run_groups(kernel_from(R"(
    #ifdef NATIVE
    #define TABLE
    #else
    #define TABLE constant
    #endif
    TABLE uint table[1] = {0};
  )" + plain)));
}

TEST_F(Sources, ATwinThatTheDriverRefusesRunsWhole) {
  const spy::EnqueueHook hook("k", [](int earlier) { return earlier == 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS; });
  expect_whole(run_groups(kernel_from(plain)), "CL_OUT_OF_RESOURCES");
}

TEST_F(Sources, ALaunchOfOneGroupNeedsNoTwin) {
  const cl::Kernel kernel = kernel_from(spy::watched_text + plain);
  const int before = spy::watched_sources();
  expect_whole(run(kernel, 1).first, "one slice");
  EXPECT_EQ(spy::watched_sources(), before);
  EXPECT_THAT(warnings(), IsEmpty());
}

}  // namespace
}  // namespace clslice::testing
