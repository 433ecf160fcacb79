// clslice enable --all, and how programs behave with clslice on everywhere.
#include "home_fixture.hpp"

namespace clslice::testing {
namespace {

class Session : public HomeFixture {
 protected:
  /// Whether the subject's launch is sliced, after these commands or variables. It must be right either way.
  bool is_sliced(const std::string& before) const {
    EXPECT_TRUE(says(output_of("rm -f report.json; export CLSLICE_MAX_GROUPS=2 CLSLICE_REPORT=$PWD/report.json\n" +
                               before + " subject ids"),
                     "correct"));
    return says(text_of("report.json"), "\"sliced_launches\": 1");
  }

  const std::string file = "home/.config/environment.d/zz-clslice.conf";
  const std::string on_cpu = "eval \"$(clslice env --all)\"; ";
  const std::string on_gpu = on_cpu + "OPENCL_LAYERS=$GPU:$OPENCL_LAYERS; ";
};

TEST_F(Session, SystemdReadsTheFileAndKeepsWhatTheListsHad) {
  const std::string generator = "/usr/lib/systemd/user-environment-generators/30-systemd-environment-d-generator";
  if (!std::filesystem::exists(generator)) GTEST_SKIP() << "systemd is not installed";
  const std::string prefix = install_oddly();
  const std::string show =
      "eval \"$(" + generator + R"sh()"; printf '%s\n' "$OPENCL_LAYERS" "$LD_LIBRARY_PATH" "$CLSLICE_SESSION")sh";
  EXPECT_TRUE(says(output_of("clslice enable --all"), "logged out"));
  EXPECT_EQ(output_of(show), prefix + "/lib/libclslice.so.0\n\non\n");

  folder.write("home/.config/environment.d/mine.conf", "OPENCL_LAYERS=/other.so\nLD_LIBRARY_PATH=/mine\n");
  output_of("clslice enable --all --route stand-in");
  EXPECT_EQ(output_of(show), "/other.so:" + prefix + "/lib/libclslice.so.0\n" + prefix + "/lib/clslice:/mine\non\n");
  EXPECT_TRUE(says(output_of("clslice disable --all"), "Removed"));
}

TEST_F(Session, DisableUndoesEnableAndKeepsTheUsersLines) {
  const std::string before = home_state();
  EXPECT_TRUE(
      says(output_of("clslice enable --all --route preload; clslice enable --all; clslice enable --all"), "already"));
  EXPECT_TRUE(says(output_of("clslice enable --list"), "Session      enabled in"));
  EXPECT_TRUE(says(output_of("clslice disable --all; clslice disable --all"), "is not enabled"));
  EXPECT_EQ(home_state(), before);

  output_of("clslice enable --all; printf '# Mine\\nCLSLICE_BUDGET=8ms\\n' >>" + file);
  EXPECT_TRUE(says(output_of("clslice enable --all --route stand-in; clslice disable --all"), "kept yours"));
  EXPECT_EQ(text_of(file), "# Mine\nCLSLICE_BUDGET=8ms\n");
}

TEST_F(Session, ProgramsStillRunOnceClsliceIsRemoved) {
  install_oddly();
  EXPECT_EQ(output_of("eval \"$(clslice env --all --route stand-in)\"; rm -r 'a b'*; subject ids"), "correct\n");
}

TEST_F(Session, CpuDevicesAreLeftAloneUnlessTheProgramWasNamed) {
  EXPECT_TRUE(is_sliced(on_gpu));
  EXPECT_FALSE(is_sliced(on_cpu));
  EXPECT_FALSE(is_sliced("eval \"$(clslice env --all --route stand-in)\";"));
  EXPECT_TRUE(is_sliced(on_cpu + "clslice run"));
  EXPECT_TRUE(is_sliced(on_cpu + "eval \"$(clslice env)\";"));
  EXPECT_TRUE(is_sliced(on_cpu + "clslice set subject --enabled on --save;"));
}

TEST_F(Session, ListersAndCpuProgramsGetNoThread) {
  const std::string plain = output_of("lister build queue");
  const std::string threads = plain.substr(plain.find('\n'));
  EXPECT_EQ(output_of(on_cpu + "lister build queue"), plain);
  EXPECT_TRUE(says(output_of(on_gpu + "lister"), threads.c_str()));
  EXPECT_TRUE(says(output_of(on_gpu + "lister build"), threads.c_str()));
  EXPECT_FALSE(says(output_of(on_gpu + "lister build queue"), threads.c_str()));
}

TEST_F(Session, OwnToolsAreNotSliced) {
  for (const char* tool : {"doctor --log /dev/null", "profile show", "tune --dry-run --time 1s --budget 4ms"}) {
    const std::string output =
        output_of("export OPENCL_LAYERS=$LAYER CLSLICE_REPORT=$PWD/report.json CLSLICE_TRACE=$PWD/trace; clslice " +
                  std::string(tool));
    EXPECT_FALSE(says(output, "generated")) << tool;
    EXPECT_FALSE(says(output, "+clslice")) << tool;
    EXPECT_EQ(text_of("report.json") + text_of("trace"), "(missing)(missing)") << tool;
  }
}

TEST_F(Session, TheBenchmarksAreNotSliced) {
  if (!std::filesystem::exists(BUILD_FOLDER "/bin/clslice-matmult")) GTEST_SKIP() << "the benchmarks are not built";
  output_of("OPENCL_LAYERS=$LAYER CLSLICE_REPORT=report.json $BUILD/bin/clslice-matmult --size 64 --probe kernel");
  EXPECT_EQ(text_of("report.json"), "(missing)");
}

TEST_F(Session, ARuleOrAVariableTurnsItOff) {
  EXPECT_FALSE(is_sliced(on_gpu + "CLSLICE_ENABLED=off"));
  output_of("clslice set subject --enabled off --save");
  EXPECT_FALSE(is_sliced(on_gpu));
  EXPECT_TRUE(is_sliced(on_gpu + "CLSLICE_ENABLED=on"));
  EXPECT_TRUE(says(output_of("clslice run subject ids"), "nothing is sliced or measured in subject, since a rule in "));
}

TEST_F(Session, AMistakeInARuleStopsOnlyItsProgramAndIsLogged) {
  folder.write("home/.config/clslice/rules.toml", "[lister]\nshre = 0.5\n");
  EXPECT_TRUE(is_sliced(on_gpu));
  EXPECT_FALSE(says(output_of(on_gpu + "lister"), "+clslice"));
  EXPECT_TRUE(says(output_of("clslice log lister"), "rules.toml:2: shre: there is no such key; the nearest is share"));
  EXPECT_TRUE(says(output_of("clslice log subject"), "no warnings from subject"));
  EXPECT_TRUE(says(output_of("clslice enable --list"), "Problem"));
  EXPECT_TRUE(says(output_of("clslice log --clear; clslice log"), "There are no warnings"));
}

TEST_F(Session, AMisspeltVariableGetsOneWarningAndReachesTheLogOnlyWithNoTerminal) {
  const std::string warning =
      "there is no variable CLSLICE_BUGDET, so it has no effect; the nearest is CLSLICE_BUDGET\n";
  EXPECT_EQ(output_of("CLSLICE_BUGDET=2 clslice run subject ids"), "clslice: warning: " + warning + "correct\n");
  const std::string variables = "export CLSLICE_BUGDET=2 OPENCL_LAYERS=$LAYER; ";
  EXPECT_TRUE(says(output_of(variables + "script -qec 'subject ids' /dev/null"), "CLSLICE_BUGDET"));
  EXPECT_TRUE(says(output_of("clslice log"), "There are no warnings"));
  EXPECT_EQ(output_of(variables + "subject ids"), "clslice: " + warning + "correct\n");
  const auto log = nlohmann::json::parse(output_of("clslice log --json")).at("warnings");
  ASSERT_EQ(log.size(), 1);
  EXPECT_EQ(log[0].at("program"), "subject");
  EXPECT_EQ(log[0].at("text").get<std::string>() + '\n', warning);
}

TEST_F(Session, CommandsTakeAProgramsNameAndSayWhatTheyDid) {
  const std::string output = output_of(R"sh(
    await() { n=0; until clslice top --json | grep -q "$1"; do n=$((n + 1)); [ $n -lt 600 ]; sleep 0.05; done; }
    start() { CLSLICE_MAX_GROUPS=2 OPENCL_LAYERS=$LAYER env "$@" subject forever & trap "kill $!" EXIT; }
    start; await subject
    { clslice pause SUBJECT; clslice pause 'sub*'; clslice resume ./bin/subject; clslice set $! --share 0.25 --save; } |
      sed "s/$!/PID/; s|$HOME|~|"
    await '"share": 0.25'; kill $!; wait $! 2>/dev/null || :
    clslice set subject --budget 3 --save >/dev/null
    start CLSLICE_BUDGET=7ms; await '"share": 0.25'; await '"budget_ms": 7')sh");
  EXPECT_EQ(
      output,
      "Paused subject (process PID).\nsubject (process PID) is paused already.\nResumed subject (process PID).\n"
      "Saved share = 25% for subject in ~/.config/clslice/rules.toml. It applies whenever that program starts with "
      "clslice.\nSet share = 25% for subject (process PID), until it exits.\n");
  expect_failure("clslice set miner --share 50%", 1, "With --save it need not be running");
  expect_failure("clslice set miner --enabled off", 2, "add --save");
}

TEST_F(Session, SavesAtOnceLoseNothingAndABrokenFileIsLeftAlone) {
  EXPECT_EQ(output_of("for n in a b c d e f g h; do clslice set $n --share 5% --save >/dev/null & done; wait\n"
                      "grep -c '5%' home/.config/clslice/rules.toml"),
            "8\n");
  folder.write("home/.config/clslice/rules.toml", "[a\n");
  expect_failure("clslice set a --share 5% --save", 2, "rules.toml:1: cannot read");
  EXPECT_EQ(text_of("home/.config/clslice/rules.toml"), "[a\n");
}

TEST_F(Session, AShareThatWouldStallIsRefusedEverywhere) {
  folder.write("tiny.toml", "share = 1e-9\n");
  for (const char* command : {"clslice run --share 1e-9 true", "CLSLICE_SHARE=1e-9 clslice run true",
                              "clslice set miner --share 0.09% --save", "clslice profile show tiny.toml"}) {
    expect_failure(command, 2, "from 0.1% to 100%");
  }
  output_of("clslice set miner --share 0.1% --save; clslice set miner --share 0.001 --save");
}

class LogOfRoot : public HomeFixture {};

TEST_F(LogOfRoot, StaysOutOfAUsersHome) {
  if (script("chown 12345 home").status != 0) GTEST_SKIP() << "only root can give a folder away";
  EXPECT_TRUE(says(output_of("CLSLICE_BUGDET=1 OPENCL_LAYERS=$LAYER subject ids"), "there is no variable"));
  EXPECT_EQ(output_of("ls -A home"), "");
}

}  // namespace
}  // namespace clslice::testing
