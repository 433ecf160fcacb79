#include "command_fixture.hpp"

namespace clslice::testing {
namespace {

constexpr const char* three_kernels = R"(#include "ids.h"
kernel void sum(global float* out, int from, int to) {
  for (int i = from; i < to; ++i) out[get_global_id(0)] += i;
}
kernel void grouped(global uint* out) { out[ID] = group(); }
kernel void chase(global uint* next) {
  uint at = get_global_id(0);
  while (next[at] != 0) at = next[at];
  next[get_global_id(0)] = at;
}
)";

/// Each kernel reaches one thing, and only through a function of its own.
constexpr const char* spirv_kernels = R"(
  OpCapability Addresses
  OpCapability Linkage
  OpCapability Kernel
  OpCapability Int64
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %plain "plain" %global_id %group_id
  OpEntryPoint Kernel %nested "nested"
  OpEntryPoint Kernel %by_group "by_decoration_group"
  OpEntryPoint Kernel %by_name "by_name"
  OpEntryPoint Kernel %safe_name "by_safe_name"
  OpEntryPoint Kernel %missing "missing"
  OpEntryPoint Kernel %foreign "foreign"
  OpDecorate %global_id BuiltIn GlobalInvocationId
  OpDecorate %group_id BuiltIn WorkgroupId
  OpDecorate %vertex BuiltIn VertexId
  OpDecorate %sizes BuiltIn GlobalSize
  %sizes = OpDecorationGroup
  OpGroupDecorate %sizes %size
  OpDecorate %offset LinkageAttributes "_Z17get_global_offsetj" Import
  OpDecorate %id LinkageAttributes "_Z33__spirv_BuiltInGlobalInvocationIdi" Import
  OpDecorate %other LinkageAttributes "_Z14get_global_idsj" Import
  %void = OpTypeVoid
  %ulong = OpTypeInt 64 0
  %triple = OpTypeVector %ulong 3
  %input = OpTypePointer Input %triple
  %procedure = OpTypeFunction %void
  %global_id = OpVariable %input Input
  %group_id = OpVariable %input Input
  %size = OpVariable %input Input
  %vertex = OpVariable %input Input
  %offset = OpFunction %void None %procedure OpFunctionEnd
  %id = OpFunction %void None %procedure OpFunctionEnd
  %other = OpFunction %void None %procedure OpFunctionEnd
  %plain = OpFunction %void None %procedure %1 = OpLabel %2 = OpLoad %triple %global_id OpReturn OpFunctionEnd
  %nested = OpFunction %void None %procedure %3 = OpLabel %4 = OpFunctionCall %void %helper OpReturn OpFunctionEnd
  %helper = OpFunction %void None %procedure %5 = OpLabel %6 = OpLoad %triple %group_id OpReturn OpFunctionEnd
  %by_group = OpFunction %void None %procedure %7 = OpLabel %8 = OpLoad %triple %size OpReturn OpFunctionEnd
  %by_name = OpFunction %void None %procedure %9 = OpLabel %10 = OpFunctionCall %void %offset OpReturn OpFunctionEnd
  %safe_name = OpFunction %void None %procedure %11 = OpLabel %12 = OpFunctionCall %void %id OpReturn OpFunctionEnd
  %missing = OpFunction %void None %procedure %13 = OpLabel %14 = OpFunctionCall %void %other OpReturn OpFunctionEnd
  %foreign = OpFunction %void None %procedure %15 = OpLabel %16 = OpLoad %triple %vertex OpReturn OpFunctionEnd
)";

class Explain : public CommandFixture {
 protected:
  Explain() {
    add_driver("oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    folder.write("my kernels.cl", three_kernels);
    folder.write("include/ids.h", "\nuint group(void) { return get_group_id(0); }\n");
  }

  /// The kernels by name.
  nlohmann::json explained(const std::string& arguments, const std::string& before = "") const {
    const ShellOutcome outcome = run("explain --json --cache . " + arguments, before);
    EXPECT_EQ(outcome.status, 0) << arguments;
    const auto report = nlohmann::json::parse(outcome.output);
    nlohmann::json kernels;
    for (const auto& kernel : report.at("kernels")) kernels[kernel.at("name").get<std::string>()] = kernel;
    return kernels;
  }

  const std::string usual = "'my kernels.cl' -- -I include -DID=0";
};

TEST_F(Explain, GivesEachKernelsRouteWithItsLines) {
  const auto kernels = explained(usual);
  EXPECT_EQ(kernels.at("sum").at("route"), "offsets");
  EXPECT_EQ(kernels.at("grouped").at("route"), "rewritten");
  EXPECT_TRUE(says(kernels.at("grouped").at("reason"), "ids.h:2"));

  const std::string text = run("explain " + usual).output;
  EXPECT_TRUE(says(text, "kernel sum (line 2)\n  Route        Sliced by offsets"));
  EXPECT_LT(text.find("kernel sum"), text.find("kernel chase"));
}

TEST_F(Explain, NamesTheArgumentsThatSteerTheWork) {
  folder.write("k.cl", "kernel void k(global int* p, int n, int m) { if (get_global_id(0) < m) while (n--) p[n]++; }");
  EXPECT_TRUE(says(run("explain k.cl").output, "Steered by   m\n"));
}

TEST_F(Explain, FollowsOptionsHeadersAndTheDriversMacrosPastTheCache) {
  folder.write("k.cl", "#include \"id.h\"\nkernel void k(global int* out) { out[ID] = 1; }");
  const auto route_with = [&](const char* condition, const std::string& options = "", const char* before = "") {
    folder.write("id.h", std::string("#if ") + condition +
                             "\n#define ID get_group_id(0)\n#else\n#define ID get_global_id(0)\n#endif\n");
    return explained("k.cl -- -I. " + options, before).at("k").at("route");
  };
  EXPECT_EQ(route_with("V == 2"), "offsets");
  EXPECT_EQ(route_with("V == 2", "-D 'V=1 + 1'"), "rewritten");
  EXPECT_EQ(route_with("V == 2", "", "OCLGRIND_BUILD_OPTIONS=-DV=2"), "rewritten");
  EXPECT_EQ(route_with("CHAR_BIT == 8 && __OPENCL_VERSION__ >= 110"), "rewritten");
  EXPECT_EQ(route_with("CHAR_BIT == 9"), "offsets");
}

TEST_F(Explain, ReadsWindowsTextAndStdinAlike) {
  EXPECT_EQ(explained("- -- '-I include -DID=0'", R"((printf '\357\273\277'; sed 's/$/\r/' 'my kernels.cl') |)"),
            explained(usual));
}

TEST_F(Explain, PrintsATwinThatTheDriverBuilds) {
  const std::string twin = run("explain --source --kernel grouped " + usual).output;
  EXPECT_TRUE(says(twin, "// The twin of grouped"));
  folder.write("twin.cl", twin);
  EXPECT_EQ(explained("twin.cl", "CLSLICE_COMPILER=off").size(), 1U);
  EXPECT_TRUE(says(run("explain --source --kernel sum " + usual).output, "// sum has no rewritten twin"));
}

TEST_F(Explain, ListsTheDriversKernelsWhenThereIsNoCompiler) {
  const auto kernels = explained(usual, "CLSLICE_COMPILER=off");
  EXPECT_EQ(kernels.size(), 3U);
  EXPECT_EQ(kernels.at("sum").at("route"), "prelude");
  EXPECT_TRUE(says(kernels.at("sum").at("reason"), "CLSLICE_COMPILER is off"));
}

TEST_F(Explain, FindsWhatEachSpirvKernelReaches) {
  folder.write("k.txt", spirv_kernels);
  const auto kernels = explained("k.spv", "spirv-as k.txt -o k.spv &&");
  for (const char* name : {"plain", "by_safe_name"}) {
    EXPECT_EQ(kernels.at(name).at("route"), "offsets") << name;
    EXPECT_EQ(kernels.at(name).at("work"), "data_dependent") << name;
    EXPECT_EQ(kernels.at(name).at("samples_large_ranges"), false) << name;
  }
  for (const auto& [name, cause] : {std::pair{"nested", "get_group_id"},
                                    {"by_decoration_group", "get_global_size"},
                                    {"by_name", "get_global_offset"},
                                    {"missing", "_Z14get_global_idsj"},
                                    {"foreign", "built-in variable 5"}}) {
    EXPECT_EQ(kernels.at(name).at("route"), "whole") << name;
    EXPECT_TRUE(says(kernels.at(name).at("reason"), cause));
  }

  for (const auto& [bytes, cause] :
       {std::pair{1, "whole number of words"}, {4, "ends inside a function"}, {12, "parsed"}}) {
    std::filesystem::copy_file(folder.path() / "k.spv", folder.path() / "cut.spv",
                               std::filesystem::copy_options::overwrite_existing);
    resize_file(folder.path() / "cut.spv", file_size(folder.path() / "k.spv") - bytes);
    expect_refusal("explain cut.spv", cause, 1);
  }
}

TEST_F(Explain, RefusesBadInputAndNamesTheCause) {
  folder.write("broken.cl", "kernel void k() { undeclared = 1; }");
  folder.write("binary", std::string("\177ELF\0", 5));
  expect_refusal("explain", "needs a FILE");
  expect_refusal("explain absent.cl", "cannot read 'absent.cl': No such file");
  expect_refusal("explain include", "Is a directory");
  expect_refusal("explain /dev/zero", "over 32 MiB");
  expect_refusal("explain binary", "neither OpenCL C text nor SPIR-V");
  expect_refusal("explain broken.cl", "undeclared");
  expect_refusal("explain broken.cl other.cl", "'other.cl' is no build option");
  expect_refusal("explain --kernel nope " + usual, "the program has sum, grouped, chase");
}

using DoctorOnTheCompiler = CommandFixture;

TEST_F(DoctorOnTheCompiler, SaysWhetherItWorksAndWhatToDo) {
  const auto compiler_with = [&](const char* before) {
    return json_of("doctor --log /dev/null", before).at("compiler");
  };
  const auto working = compiler_with("");
  EXPECT_EQ(working.at("works"), true);
  EXPECT_EQ(working.at("reads_spirv"), true);
  EXPECT_TRUE(says(compiler_with("CLSLICE_COMPILER=off").at("remedy"), "unset CLSLICE_COMPILER"));
  EXPECT_TRUE(says(compiler_with("CLSLICE_COMPILER=/bin/true").at("problem"), "bad answer"));

  folder.write("stranded",
               "#!/bin/sh\necho 'error while loading shared libraries: libclang-cpp.so.14: no' >&2; exit 127");
  const std::string text = run("doctor --log /dev/null", "chmod +x stranded && CLSLICE_COMPILER=stranded").output;
  EXPECT_TRUE(says(text, "Kernels are not read"));
  EXPECT_TRUE(says(text, "sudo apt install libclang-cpp14\n"));
}

}  // namespace
}  // namespace clslice::testing
