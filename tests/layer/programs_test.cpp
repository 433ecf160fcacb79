// The ways in which a program comes by its kernels.

#include <future>

#include "fixture.hpp"
#include "support/has_compiler.hpp"
#include "support/shell.hpp"
#include "support/temporary_folder.hpp"

namespace {

class Origins : public LayerTest {
 protected:
  cl::Program reloaded(const cl::Program::Binaries& binaries) const {
    cl::Program loaded(context, {device}, binaries);
    loaded.build();
    return loaded;
  }

  /// As if it had been saved without clslice: the driver's own table is asked, below every layer.
  cl::Program::Binaries unseen_binary(const std::string& text) const {
    const cl::Program built(context, text, true);
    cl::Program::Binaries binaries{std::vector<unsigned char>(built.getInfo<CL_PROGRAM_BINARY_SIZES>().at(0))};
    unsigned char* bytes = binaries[0].data();
    constexpr std::size_t place_of_get_program_info = 32;
    const auto get_info =
        (*reinterpret_cast<decltype(&clGetProgramInfo) const* const*>(built()))[place_of_get_program_info];
    EXPECT_EQ(get_info(built(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr), CL_SUCCESS);
    return binaries;
  }

  void expect_mixes(const cl::Program& built) {
    kernel = kernel_of(built);
    launch(1);
    EXPECT_EQ(read(), mixed(zeros, 1));
    expect_sliced();
  }
};

TEST_F(Origins, CompiledAndLinked) {
  const cl::Program header(context, "uint extra(void);");
  const cl::Program first(context, R"(#include "extra.h"
    kernel void mix_in(global uint* data, uint salt) { data[get_global_id(0)] = salt + extra(); })");
  const char* name = "extra.h";
  ASSERT_EQ(clCompileProgram(first(), 0, nullptr, "", 1, &header(), &name, nullptr, nullptr), CL_SUCCESS);
  const cl::Program second(context, "uint extra(void) { return get_group_id(0) * get_num_groups(0) * FACTOR; }");
  second.compile("-DFACTOR=1");
  expect_mixes(cl::linkProgram(first, second));
}

TEST_F(Origins, LinkedFromALibraryWithAnEmbeddedHeader) {
  const cl::Program header(context, "#define EXTRA get_group_id(0) * get_num_groups(0)");
  const cl::Program part(context, "#include \"in/extra.h\"\nuint extra(void) { return EXTRA; }");
  const char* name = "in/extra.h";
  ASSERT_EQ(clCompileProgram(part(), 0, nullptr, "", 1, &header(), &name, nullptr, nullptr), CL_SUCCESS);
  const cl::Program user(context, R"(uint extra(void);
    kernel void mix_in(global uint* data, uint salt) { data[get_global_id(0)] = salt + extra(); })");
  user.compile();
  expect_mixes(cl::linkProgram(user, cl::linkProgram(std::vector{part}, "-create-library")));
}

TEST_F(Origins, ASavedBinaryIsSlicedUntilItsIncludedFileChanges) {
  const clslice::testing::TemporaryFolder folder;
  const std::string text = "#include \"" + folder.write("all.h", source).string() + '"';
  const auto binaries = cl::Program(context, text, true).getInfo<CL_PROGRAM_BINARIES>();
  expect_mixes(reloaded(binaries));

  folder.write("all.h", "kernel void mix_in(global uint* data, uint salt) {}");
  kernel = kernel_of(reloaded(binaries));
  launch(2);
  EXPECT_EQ(read(), mixed(mixed(zeros, 1), 2));
  ASSERT_EQ(seen().warnings.size(), 1U);
  EXPECT_NE(seen().warnings[0].find("included files"), std::string::npos);
}

TEST_F(Origins, AnIncludeThatCannotBeFollowedGivesNoFacts) {
  const clslice::testing::TemporaryFolder folder;
  folder.write("mix.h", "kernel void mix_in(global uint* data, uint salt) { data[get_global_id(0)] = 0; }");
  const clslice::testing::TemporaryFolder shadowing;
  const auto header = shadowing.write("mix.h", source);
  const cl::Program built(context, "#define CL_HEADER \"mix.h\"\n#include CL_HEADER");
  built.build(("-I" + shadowing.path().string() + " -I" + folder.path().string()).c_str());
  const auto binaries = built.getInfo<CL_PROGRAM_BINARIES>();
  std::filesystem::remove(header);
  kernel = kernel_of(reloaded(binaries));
  launch(1);
  EXPECT_EQ(read(), mixed(zeros, 1));
}

TEST_F(Origins, SpirvIsSlicedByOffsets) {
  if (!clslice::testing::has_compiler()) GTEST_SKIP() << "only the compiler reads SPIR-V";
  const clslice::testing::TemporaryFolder folder;
  const auto text = folder.write("k.txt", R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %id
    OpDecorate %id BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %ulong = OpTypeInt 64 0
    %uint = OpTypeInt 32 0
    %seven = OpConstant %uint 7
    %ids = OpTypeVector %ulong 3
    %input = OpTypePointer Input %ids
    %global = OpTypePointer CrossWorkgroup %uint
    %type = OpTypeFunction %void %global
    %id = OpVariable %input Input
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %global
    %start = OpLabel
    %all = OpLoad %ids %id
    %x = OpCompositeExtract %ulong %all 0
    %at = OpInBoundsPtrAccessChain %global %out %x
    OpStore %at %seven
    OpReturn
    OpFunctionEnd)");
  const std::string module = clslice::testing::run_shell("spirv-as -o - '" + text.string() + "'").output;
  const cl::Program loaded(entry_point<cl_program(cl_context, const void*, std::size_t, cl_int*)>(
      "clCreateProgramWithIL")(context(), module.data(), module.size(), nullptr));
  loaded.build();
  cl::Kernel code(loaded, "k");
  code.setArg(0, buffer);
  queue.enqueueNDRangeKernel(code, cl::NullRange, items, group_size);
  EXPECT_EQ(read(), Words(items, 7));
  expect_sliced();
}

TEST_F(Origins, ReloadedFromABinaryThatWasSaved) {
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  program = {};
  kernel = {};
  expect_mixes(reloaded(binaries));
}

TEST_F(Origins, BuiltWithACallbackFromTextThatCountsItsTerminator) {
  const char* text = source;
  const std::size_t length = std::strlen(source) + 1;
  const cl::Program late(clCreateProgramWithSource(context(), 1, &text, &length, nullptr));
  std::promise<void> built;
  late.build(
      "", [](cl_program, void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); }, &built);
  built.get_future().wait();
  expect_mixes(late);
}

TEST_F(Origins, BuiltAgainWithOtherOptions) {
  const cl::Program twice(context, "kernel void mix_in(global uint* d, uint s) { d[get_global_id(0)] = VALUE; }");
  for (const cl_uint value : {3, 4}) {
    twice.build(("-DVALUE=" + std::to_string(value)).c_str());
    kernel = kernel_of(twice);
    launch(0);
    EXPECT_EQ(read(), Words(items, value));
    kernel = {};
  }
  expect_sliced(2);
}

TEST_F(Origins, AnUnknownBinaryRunsWholeWithOneWarning) {
  kernel = kernel_of(reloaded(unseen_binary(std::string(source) + "kernel void unknown() {}")));
  launch(1);
  launch(2);
  EXPECT_EQ(read(), mixed(mixed(zeros, 1), 2));
  EXPECT_EQ(seen().slices, 2U);
  ASSERT_EQ(seen().warnings.size(), 1U);
  EXPECT_NE(seen().warnings[0].find("Clear the program's kernel cache"), std::string::npos);
}

TEST_F(Origins, AnUnknownBinaryIsSlicedIfDeclaredOffsetSafe) {
  kernel = {reloaded(unseen_binary("kernel void by_offset(global uint* d, uint s) { d[get_global_id(0)] += s; }")),
            "by_offset"};
  launch(6);
  EXPECT_EQ(read(), Words(items, 6));
  expect_sliced();
}

TEST_F(Origins, AnExemptKernelRunsWhole) {
  kernel = {cl::Program(context, "kernel void together(global uint* d, uint s) { d[get_global_id(0)] += s; }", true),
            "together"};
  launch(6);
  EXPECT_EQ(read(), Words(items, 6));
  EXPECT_EQ(seen().slices, 1U);
}

TEST_F(Origins, TheDriversVersionHasASuffix) {
  const std::string version = device.getInfo<CL_DRIVER_VERSION>();
  EXPECT_EQ(version.substr(version.rfind('+'), 8), "+clslice");
}

}  // namespace
