// What the prelude's route finds out about a program with no compiler.

#include "program/unit_text.hpp"

#include <gmock/gmock.h>

#include "clslice/error.hpp"
#include "program/environment_options.hpp"
#include "program/twin_hazards.hpp"
#include "program/twin_source.hpp"
#include "support/temporary_folder.hpp"

namespace clslice {
namespace {

Recipe one_unit(const std::string& source, const std::string& options = "") {
  return {{{source, options, {}}}, std::nullopt};
}

std::string hazard_of(const std::string& source, const std::string& options = "") {
  try {
    check_against_prelude(read_units(one_unit(source, options), "")[0], prelude(Layout::general(), 0));
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

bool has_variable(const std::string& source) { return may_define_variables(read_units(one_unit(source), "")[0]); }

TEST(UnitText, ItsFingerprintFollowsEveryFileThatMayBeIncluded) {
  const testing::TemporaryFolder folder;
  folder.write("a b/outer.h", "\xEF\xBB\xBF#include \"../a b/outer.h\"\r\n#include \"../leaf.h\"\r\n");
  folder.write("names.h", "#define LATE <leaf.h>");
  const std::string options = "-D XM2S(x)=#x -D M2S(x)=XM2S(x) -DPATH=" + folder.path().string() + " -I \"" +
                              folder.path().string() + "/a b\" -I" + folder.path().string();
  for (const char* source :
       {"#include <leaf.h>", "%: /* */ inc\\\r\nlude \"leaf.h\"", "#include \"outer.h\"", "#include M2S(PATH/leaf.h)",
        "#if A\n#define F \"no.h\"\n#else\n#define F M2S(PATH/leaf.h)\n#endif\n#include F",
        "#define N(a, ...) M2S(a##__VA_ARGS__.h)\n#include N(le, af)", "#include \"names.h\"\n#include LATE",
        "#if A\n#define leaf other\n#endif\n#include M2S(leaf.h)", "#if __has_include(<leaf.h>)\n#endif",
        "char c = '\"'; /*\n*/\n#include <leaf.h>"}) {
    const auto fingerprint = [&] { return fingerprint_of(read_units(one_unit(source, options), "")); };
    std::filesystem::remove(folder.path() / "leaf.h");
    const std::string absent = fingerprint();
    folder.write("leaf.h", "1");
    const std::string first = fingerprint();
    EXPECT_NE(first, absent) << source;
    folder.write("leaf.h", "2");
    EXPECT_NE(fingerprint(), first) << source;
    folder.write("leaf.h", "1");
    folder.write("unrelated.h", source);
    EXPECT_EQ(fingerprint(), first) << source;
  }
}

TEST(UnitText, WhatCannotBeFollowedIsRefused) {
  using ::testing::HasSubstr;
  EXPECT_THAT(hazard_of("", "-include a.h"), HasSubstr("'-include'"));
  EXPECT_THAT(hazard_of("#define S(x) #x\n#define T(x) S(x)\n#include T(__OPENCL_VERSION__)"), HasSubstr("driver's"));
  EXPECT_THAT(hazard_of("#include \"/dev/null\""), HasSubstr("/dev/null"));
  EXPECT_THAT(hazard_of("?\?=include <a.h>"), HasSubstr("trigraphs"));
  std::string nested = "#define F(x) x\n#include ";
  for (int level = 0; level < 300; ++level) nested += "F(";
  EXPECT_THAT(hazard_of(nested), HasSubstr("nested"));
  EXPECT_THAT(
      hazard_of("#define D(x) x##x\n#define E(x) D(x)\n#define G(x) E(E(E(E(x))))\n#include G(G(G(G(G(G(a))))))"),
      HasSubstr("tokens"));
}

TEST(UnitText, FindsWhatGetsPastThePrelude) {
  for (const char* source :
       {"asm(\"mov.u32 %0, %%cta\\\nid.x;\");", "asm(\"mov.u32 %0, %%cta\"\n \"id.x;\");", "__ockl_get_group_id(0)",
        "#define ID(x) __builtin_amdgcn_##x", "_Z13get_global_idj(0)", "extern size_t _group_id_x;",
        "#if 0 || defined get_group_id", "enqueue_kernel(q)", "#pragma push_macro(\"get_group_id\")",
        "_Pragma(\"pop_macro(\\\"get_group_id\\\")\")", "constant char c[] = __TIME__;"}) {
    EXPECT_NE(hazard_of(source), "") << source;
  }
  for (const char* options : {"-Dget_global_offset(d)=0", "-D get_local_id=f", "-Drotate(a,b)=b", "-Duint=ushort",
                              "-D \"size_t=uint\"", "-D__NV_CL_C_VERSION"}) {
    EXPECT_NE(hazard_of("", options), "") << options;
  }
  EXPECT_EQ(
      hazard_of("// ctaid\nint workgroup_id_x, octaid; asm(\"prmt.b32 %0, %1;\");\n#include ANY", "-Dd=1 -Da -Dname"),
      "");
}

TEST(UnitText, FindsVariablesThatOutliveALaunch) {
  for (const char* source :
       {"global uint t = 5;", "int t;", "struct s { int a; } t;", "constant int* p = 0;", "int t[4], f(void);",
        "int t __attribute__((aligned(8)));", "void f(void) { if (1) { static int n; } }",
        "#define DECLARE(x) int x\nDECLARE(t);", "#define ALL int t; void f(void) {}\nALL",
        "#if A\n#define SPACE constant\n#else\n#define SPACE\n#endif\nSPACE int t = 1;",
        "#if A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\n}\nint t;"}) {
    EXPECT_TRUE(has_variable(source)) << source;
  }
  EXPECT_FALSE(has_variable("void f(int a) {\n#if A\nwhile (a) {\n#else\nif (a) {\n#endif\n--a; } }"));
  EXPECT_FALSE(has_variable(R"(
    #define TABLE(name) __constant float name[2] = {1, 2}
    TABLE(t);
    const sampler_t s = CLK_FILTER_NEAREST;
    typedef global int* pointer;
    struct later;
    struct pair { int a, b; };
    enum { one = 1, two };
    static inline global int* next(global int* p);
    __attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(global int* p) { static constant int c = 1; int i; };)"));
}

TEST(UnitText, TakesOptionsFromTheEnvironmentOfItsOwnDriver) {
  const Recipe recipe = one_unit("", "-DA");
  const std::string before = FileSnapshot(recipe, "Clover").fingerprint;
  setenv("CLOVER_EXTRA_BUILD_OPTIONS", "-DB", 1);
  EXPECT_EQ(with_environment_options(recipe, "Clover").units[0].options, "-DA -DB");
  EXPECT_EQ(with_environment_options(recipe, "rusticl").units[0].options, "-DA");
  EXPECT_NE(FileSnapshot(recipe, "Clover").fingerprint, before);
  unsetenv("CLOVER_EXTRA_BUILD_OPTIONS");
}

}  // namespace
}  // namespace clslice
