#include "reading/reader.hpp"

#include <thread>

#include "clslice/setup.hpp"
#include "core/text.hpp"
#include "driver/handle.hpp"
#include "script.hpp"

namespace clslice::testing {
namespace {

using ::testing::HasSubstr;

/// A reader whose compiler keeps each question, and gives the answers that the test has laid out, in turn.
class Reading : public ::testing::Test {
 protected:
  Reader new_reader() const { return {device, cache, Compiler(compiler.path())}; }

  void will_say(const std::string& bytes) { compiler.folder.write("answer" + std::to_string(++answers), bytes); }

  /// Its one kernel bears the name.
  void will_answer(const std::string& name, std::vector<FileSeen> files = {}, MacroNames open_macros = {}) {
    Answer answer{std::move(open_macros), std::move(files), {}};
    answer.facts.kernels[name];
    will_say(encode(answer));
  }

  /// The kernel's name, or the failure. Each call has a new reader, as a new process would.
  std::string read() const { return summary(new_reader().read(context.get(), program)); }

  static std::string summary(const ProgramFacts& facts) {
    return facts.kernels.empty() ? facts.failure : facts.kernels.begin()->first;
  }

  Question question(int number) const { return decode_question(compiler.text_of("question" + std::to_string(number))); }

  Script compiler{"echo >>runs; n=$(wc -l <runs); cat >question$n; cat answer$n"};
  int answers = 0;
  TemporaryFolder folder;
  DiskCache cache{folder.path().native()};
  DeviceInfo device;
  ContextHandle context;
  BuiltProgram program{{{{"source", "", {}}}, std::nullopt}, "/here"};
};

TEST_F(Reading, SaysWhyThereIsNoCompiler) {
  EXPECT_EQ(Reader(device, cache, Compiler("/no/such")).read_quickly(program)->failure,
            "there is no compiler at /no/such");
  setenv(Compiler::variable, " OFF\r", 1);
  EXPECT_EQ(Reader(device, cache).read(nullptr, program).failure, "CLSLICE_COMPILER is off");
  setenv(Compiler::variable, compiler.path().c_str(), 1);
  EXPECT_EQ(Compiler::find().path(), compiler.path());
  unsetenv(Compiler::variable);
  EXPECT_THAT(Compiler::find().path(), ::testing::EndsWith("/libexec/clslice/clslice-compiler"));
}

TEST_F(Reading, RefusesBadAnswersAndKeepsNone) {
  Answer endless;
  endless.facts.kernels["k"].item_work = {{{Formula::Step::Kind::add, 0, 0}}};
  const std::string good = encode(Answer());
  for (const std::string& bytes : {std::string(), good + "0:", good.substr(0, good.size() - 1), encode(Question()),
                                   "clslice answer 0" + good.substr(16), encode(endless)}) {
    will_say(bytes);
    EXPECT_THAT(read(), HasSubstr("clslice-compiler gave a bad answer: ")) << bytes;
  }
  EXPECT_THAT(read(), HasSubstr("clslice-compiler failed with status 1: cat"));
}

TEST_F(Reading, NeverPutsTheCompilersWordsIntoAProbe) {
  will_answer("k", {}, {{"A\n#error", false}});
  EXPECT_THAT(read(), HasSubstr("cannot be asked about the name"));
}

TEST_F(Reading, KeepsAnAnswerUntilTheQuestionOrTheCompilerChanges) {
  EXPECT_FALSE(new_reader().read_quickly(program));
  const std::function<void()> changes[] = {
      [] {},
      [&] { program.recipe.units[0].source += ' '; },
      [&] { program.recipe.units[0].options = "-DA"; },
      [&] { program.il = "module"; },
      [&] { device.extensions = "cl_khr_fp64"; },
      [&] { device.platform_name = "Oclgrind"; },
      [] { setenv("OCLGRIND_BUILD_OPTIONS", "-DV=2", 1); },
      [&] { std::ofstream(compiler.path(), std::ios::app) << '\n'; },
  };
  for (const auto& change : changes) {
    change();
    const std::string name = "k" + std::to_string(answers);
    will_answer(name);
    EXPECT_EQ(read(), name);
    program.working_folder += "/elsewhere";
    EXPECT_EQ(summary(new_reader().read_quickly(program).value()), name);
  }
  unsetenv("OCLGRIND_BUILD_OPTIONS");
  EXPECT_EQ(question(answers).recipe.units[0].options, "-DA -DV=2");
}

TEST_F(Reading, KeepsAnAnswerWhileItsFilesAreAsTheyWere) {
  const FileSeen header{folder.write("b/a.h", "one"), content_digest("one")};
  const FileSeen shadow{folder.path() / "a.h", std::nullopt};
  for (const char* name : {"first", "edited", "shadowed", "removed", "moved"}) will_answer(name, {header, shadow});
  EXPECT_EQ(read(), "first");
  folder.write("b/a.h", "one");
  EXPECT_EQ(read(), "first");
  folder.write("b/a.h", "two");
  EXPECT_EQ(read(), "edited");
  folder.write("b/a.h", "one");
  folder.write("a.h", "");
  EXPECT_EQ(read(), "shadowed");
  std::filesystem::remove(shadow.path);
  std::filesystem::remove(header.path);
  EXPECT_EQ(read(), "removed");
  folder.write("b/a.h", "one");
  program.working_folder = "/there";
  EXPECT_EQ(read(), "moved");
}

TEST_F(Reading, HasNoFactsFromAFileThatTheDriverMayNotHaveSeen) {
  will_answer("k", {{folder.write("a.h", "new"), content_digest("new")}});
  program.build_start = std::chrono::system_clock::now() - std::chrono::hours(1);
  EXPECT_THAT(read(), HasSubstr("a.h has changed since the program was built"));
  EXPECT_THAT(read(), HasSubstr("a.h has changed since the program was built"));
  program.build_start = std::chrono::system_clock::now();
  EXPECT_EQ(read(), "k");
}

TEST_F(Reading, StopsAReadInProgressAndCanGoOn) {
  const Script slow("[ -e started ] && exec cat answer; echo yes >started; sleep 1000");
  slow.folder.write("answer", encode(Answer()));
  Reader reader(device, cache, Compiler(slow.path(), {std::chrono::hours(1), UINT64_MAX, 1000}));
  std::thread stopper([&] {
    while (slow.text_of("started").empty()) std::this_thread::yield();
    reader.set_stopped(true);
  });
  EXPECT_EQ(reader.read(nullptr, program).failure, "clslice-compiler was stopped");
  stopper.join();
  reader.set_stopped(false);
  EXPECT_EQ(reader.read(nullptr, program).failure, "");
}

TEST(MacroProbe, IsBuiltWithOnlyTheOptionsThatCanChangeTheDriversMacros) {
  const auto options_for = [](const char* options) { return probe_recipe({}, {"", options, {}}).units[0].options; };
  EXPECT_EQ(options_for("-D A=1 -DB=\"x -y\" -I \"/a -b\" -I/c\\ -d -Werror\r\n-include e.h -U F -s g.cl -I"), "-w");
  EXPECT_EQ(options_for("-DA -cl-std=CL2.0 -w -D cl_khr_fp16 -U__IMAGE_SUPPORT__ -cl-fast-relaxed-math"),
            "-w -cl-std=CL2.0 -Dcl_khr_fp16 -U__IMAGE_SUPPORT__ -cl-fast-relaxed-math");
}

/// The same, with a real driver whose probes are counted.
class OnDriver : public Reading {
 protected:
  OnDriver() {
    device = describe_device(find_device());
    context = ContextHandle::create("creating a context", clCreateContext, nullptr, 1U, &device.id, nullptr, nullptr);
    probes = 0;
    counting.clCreateProgramWithSource = [](auto... arguments) {
      ++probes;
      return clCreateProgramWithSource(arguments...);
    };
    use_driver(&counting);
  }
  ~OnDriver() override { use_driver(nullptr); }

  static inline int probes = 0;
  DriverTable counting = driver();
};

TEST_F(OnDriver, AProbeGivesEveryBitAndPrintsNothing) {
  MacroNames names = well_known_macros();
  for (const char* name : {"__LOW", "__WIDE", "__EMPTY", "__ABSENT", "CHAR_BIT"}) names[name] = true;
  const Recipe::Unit unit{"", "-Werror -D__LOW=-3 -D__WIDE=0x123456789abcdef -D__EMPTY=", {}};
  ::testing::internal::CaptureStderr();
  const DriverMacros macros = probe_macros(context.get(), device.id, probe_recipe({}, unit), names);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");

  EXPECT_EQ(macros.size(), names.size());
  EXPECT_EQ(macros.at("__LOW").value, -3);
  EXPECT_EQ(macros.at("__WIDE").value, 0x123456789abcdef);
  EXPECT_EQ(macros.at("__EMPTY").value, 0);
  EXPECT_EQ(macros.at("CHAR_BIT").value, 8);
  EXPECT_EQ(macros.at("CL_VERSION_1_1").value, 110);
  EXPECT_TRUE(macros.at("M_PI_F").is_defined);
  EXPECT_FALSE(macros.at("__ABSENT").is_defined);
  EXPECT_FALSE(macros.at("_WIN32").is_defined);
}

TEST_F(OnDriver, AsksAgainOnlyWhenAnOpenNameIsDefinedAndProbesEachNameOnce) {
  will_answer("a guess", {}, {{"CHAR_BIT", false}});
  will_answer("a better guess", {}, {{"CHAR_BIT", true}});
  will_answer("settled", {}, {{"MY_OWN", true}});
  EXPECT_EQ(read(), "settled");
  EXPECT_EQ(question(3).macros.at("CHAR_BIT").value, 8);
  EXPECT_EQ(probes, 3);

  program.recipe.units[0].options = "-DOTHER -I /elsewhere";
  will_answer("another");
  EXPECT_EQ(read(), "another");
  EXPECT_FALSE(question(4).macros.at("MY_OWN").is_defined);
  EXPECT_EQ(question(4).macros.at("CL_VERSION_1_0").value, 100);
  EXPECT_EQ(probes, 3);
}

TEST_F(OnDriver, ATestOfARealNumberInADeadBranchFailsNoProbe) {
  will_answer("a guess", {}, {{"CHAR_BIT", true}, {"FLT_MAX", true}, {"M_PI_F", true}, {"__VERSION__", true}});
  will_answer("settled");
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(read(), "settled");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  for (const char* name : {"FLT_MAX_EXP", "DBL_DIG", "INT_MAX", "M", "M_TILE", "MAX"})
    EXPECT_TRUE(may_be_whole_number(name)) << name;
}

TEST_F(OnDriver, GivesUpOnACompilerThatIsNeverSatisfied) {
  for (int i = 0; i < 20; ++i) will_answer("a guess", {}, {{"CHAR_BIT", false}});
  EXPECT_THAT(read(), HasSubstr("not settled in 8 rounds"));
  EXPECT_EQ(probes, 1);
}

TEST_F(OnDriver, UnitsMustAgreeOnWhatTheSourceTests) {
  program.recipe = {{{"a", "", {}}, {"b", "-D__OURS", {}}}, ""};
  will_answer("a guess", {}, {{"CL_VERSION_1_0", true}});
  will_answer("a guess", {}, {{"__OURS", false}});
  EXPECT_EQ(read(), "the options of its units disagree about __OURS");
  EXPECT_EQ(question(2).macros.at("CL_VERSION_1_0").value, 100);
}

}  // namespace
}  // namespace clslice::testing
