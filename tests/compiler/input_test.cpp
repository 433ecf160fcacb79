// Options, included files, and sources that cannot be read.

#include <sys/stat.h>

#include "compiler/fixture.hpp"

namespace clslice::testing {
namespace {

std::map<std::string, std::optional<std::uint64_t>> digests(const Answer& answer) {
  std::map<std::string, std::optional<std::uint64_t>> result;
  for (const FileSeen& file : answer.files) result[file.path] = file.digest;
  return result;
}

TEST(BuildOptions, DefineMacrosInOrder) {
  EXPECT_THAT(twin_of(kernel_storing("A + B + F(3) + C + D"), "-DA -D B=2 -DF(x)=x*x -DC=1 -UC -DC='c' \"-DD=4 + 5\""),
              HasSubstr("= 1 + 2 + 3*3 + 'c' + 4 + 5;"));
}

TEST(BuildOptions, ThatAreNotYetAppliedGoToTheTwin) {
  const std::string options = "-cl-std=CL1.2 -D A=1 -cl-mad-enable\r\n-I /x -Werror -cl-nv-verbose -mllvm -x -O3";
  EXPECT_EQ(ask_compiler(question_about(kernel_storing("A"), options)).facts.twin_options,
            "-cl-std=CL1.2 -cl-mad-enable -cl-nv-verbose -mllvm -x -O3");
}

TEST(BuildOptions, TakeQuotesTheOneWayThatParses) {
  EXPECT_THAT(twin_of(kernel_storing("A"), "-DA=\"1 + 2\""), HasSubstr("= 1 + 2;"));
  EXPECT_THAT(twin_of(kernel_storing("A[0]"), "-DA=\"some text\""), HasSubstr("= \"some text\"[0];"));
  EXPECT_THAT(twin_of(kernel_storing("A[0]"), "-DA=\\\"text\\\""), HasSubstr("= \"text\"[0];"));
  EXPECT_THAT(twin_of(kernel_storing("7"), "-DUNUSED=\"1\""), HasSubstr("= 7;"));
  EXPECT_THAT(failure_of(kernel_storing("sizeof(A)"), "-DA=\"1\""), HasSubstr("quotes"));
}

TEST(BuildOptions, ThatCannotBeFollowedAreNamed) {
  for (const char* option : {"-imacros", "-Xclang", "-funsigned-char", "-Wp,-DA", "@more", "-x", "-I"}) {
    EXPECT_THAT(failure_of(kernel_storing("1"), option), HasSubstr(option));
  }
  EXPECT_THAT(failure_of(kernel_storing("1"), "-cl-std=CLC++"), HasSubstr("CLC++"));
  EXPECT_THAT(failure_of(kernel_storing("1"), "-I \"a b"), HasSubstr("not closed"));
  EXPECT_THAT(failure_of(kernel_storing("1"), "-D1=2"), HasSubstr("build options"));
  EXPECT_THAT(failure_of(kernel_storing("M_PI_F"), "-DM_PI_F=3"), HasSubstr("M_PI_F"));
}

TEST(Includes, AreNotedWithEachMissBeforeThem) {
  const TemporaryFolder folder;
  const std::string root = folder.path();
  folder.write("with space/deep/a.h", "#pragma once\n#include \"b.h\"\nconstant int a = B;\n");
  folder.write("with space/deep/b.h", "#define B 5\n");
  Question question = question_about(
      "#include \"deep/a.h\"\n#include <deep/../deep/a.h>\n#if __has_include(\"c.h\")\n#error\n#endif\n" +
          kernel_storing("a"),
      "-I missing -I \"with space\"");
  question.working_folder = root;
  const Answer answer = ask_compiler(question);
  ASSERT_EQ(answer.facts.failure, "");
  EXPECT_THAT(answer.facts.kernels.at("k").twin_source, AllOf(HasSubstr("a = 5;"), Not(HasSubstr("#include"))));
  const auto seen = digests(answer);
  EXPECT_EQ(seen.at(root + "/with space/deep/b.h"), content_digest("#define B 5\n"));
  EXPECT_EQ(seen.at(root + "/missing/deep/a.h"), std::nullopt);
  EXPECT_EQ(seen.at(root + "/c.h"), std::nullopt);
  EXPECT_THAT(answer.open_macros, IsEmpty());
}

TEST(Includes, FindEmbeddedHeadersFirst) {
  const TemporaryFolder folder;
  folder.write("lib/a.h", "#define A 1\n");
  Question question = question_about("#include \"lib/a.h\"\n" + kernel_storing("A"), "-I " + folder.path().string());
  question.recipe.units[0].headers = {{"lib/a.h", "#include \"../b.h\"\n"}, {"b.h", "#define A 2\n"}};
  EXPECT_THAT(twin_of(question), HasSubstr("= 2;"));
  EXPECT_THAT(ask_compiler(question).files, IsEmpty());
}

TEST(Includes, ThatDependOnTheDriversOrderOfSearchAreRefused) {
  const TemporaryFolder folder;
  folder.write("a.h", "#define A 1\n");
  folder.write("lib/a.h", "#define A 2\n");
  Question question = question_about("#include \"a.h\"\n" + kernel_storing("A"), "-Ilib");
  question.working_folder = folder.path();
  EXPECT_THAT(ask_compiler(question).facts.failure, HasSubstr("a.h is both"));
  folder.write("lib/a.h", "#define A 1\n");
  EXPECT_THAT(twin_of(question), HasSubstr("= 1;"));
}

TEST(Includes, NeverWaitOnAPipe) {
  const TemporaryFolder folder;
  const std::string pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_THAT(failure_of("#include \"" + pipe + "\"\n"), HasSubstr("not a regular file"));
}

TEST(Places, AreTheUsersFilesAndLines) {
  Question question = question_about("/* One\n two */\n#include \"a b?.h\"\n#define ID \\\n get_num_groups(0)\n" +
                                     std::string(20, '\n') + "kernel void k(global int* out) {\n  *out = ID + f();\n}");
  question.recipe.units[0].headers = {{"a b?.h", "\n\nint f(void) { return get_group_id(0); }"}};
  std::map<std::string, unsigned> lines;
  const Answer answer = ask_compiler(question);
  for (const Finding& query : answer.facts.kernels.at("k").range_queries) lines[query.file] = query.line;
  EXPECT_THAT(lines, ElementsAre(Pair("", 27), Pair("a b?.h", 3)));
}

TEST(Sources, ReadTheSameWithAByteOrderMarkAndCrlf) {
  EXPECT_EQ(twin_of("\xEF\xBB\xBF#define A \\\r\n 1\r\n#pragma OPENCL FP_CONTRACT OFF\r\n" + kernel_storing("A")),
            twin_of("#define A \\\n 1\n#pragma OPENCL FP_CONTRACT OFF\n" + kernel_storing("A")));
}

TEST(Sources, MayUseWhatLaxDriversAllow) {
  EXPECT_EQ(failure_of("static int f(void) { return 1; }\n" + kernel_storing("f()"), "-cl-std=CL1.1"), "");
  EXPECT_EQ(failure_of("global int counter;\n" + kernel_storing("counter")), "");
  EXPECT_EQ(failure_of(kernel_storing("amd_bfe(1u, 2u, 3u)")), "");
}

TEST(Sources, HaveTheDevicesWidthOfAddresses) {
  Question question = question_about("typedef char check[sizeof(size_t) == 4 ? 1 : -1];");
  EXPECT_NE(ask_compiler(question).facts.failure, "");
  question.address_bits = 32;
  EXPECT_EQ(ask_compiler(question).facts.failure, "");
}

TEST(Failures, GiveTheFirstErrorAndItsLine) {
  EXPECT_EQ(failure_of("\n\n" + kernel_storing("first") + "second"), "line 3: use of undeclared identifier 'first'");
  EXPECT_EQ(failure_of("\n#include \"gone.h\"\n"), "line 2: 'gone.h' file not found");
  Question question = question_about("#include \"a.h\"\n");
  question.recipe.units[0].headers = {{"a.h", "\n#error no good\n"}};
  EXPECT_EQ(ask_compiler(question).facts.failure, "line 2 of a.h: no good");
  EXPECT_EQ(ask_compiler(Question{}).facts.failure, "it has no source");
}

TEST(Failures, EndSourcesThatGrowWithoutBound) {
  std::string source = "#define M0 " + std::string(4000, 'x') + "\n";
  for (int level = 1; level < 40; ++level) {
    const std::string lower = " M" + std::to_string(level - 1);
    source.append("#define M").append(std::to_string(level)).append(lower).append(lower) += '\n';
  }
  EXPECT_THAT(failure_of(source + "M39"), HasSubstr("expands to over"));
  EXPECT_THAT(failure_of("#include __FILE__\n"), HasSubstr("nested too deeply"));
}

TEST(Failures, NameTheLimitOnMemory) {
  const TemporaryFolder folder;
  const std::string file = folder.write("sparse.h", "");
  std::filesystem::resize_file(file, std::uintmax_t{3} << 29U);
  EXPECT_THAT(failure_of("#include \"" + file + "\"\n"), HasSubstr("memory"));
}

TEST(Failures, OfTheProtocolAreBadUsage) {
  const ShellOutcome outcome = run_shell("echo nonsense | '" COMPILER_PATH "' 2>&1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, HasSubstr("clslice-compiler: "));
}

}  // namespace
}  // namespace clslice::testing
