#include "fixture.hpp"

namespace clslice::testing {
namespace {

using Observing = Shell;

TEST_F(Observing, ChangesNothingThatTheProgramCanSee) {
  const std::string alone = shell("subject sees ids").out;
  EXPECT_NE(shell("clslice run subject sees ids").out, alone);
  for (const std::string route : {"layer", "stand-in"}) {
    const Result result = shell("CLSLICE_CACHE=cache clslice run --observe --report report.json --route " + route +
                                " subject sees ids tasks fork; ls cache runtime 2>/dev/null");
    EXPECT_EQ(result.out, alone + "runtime:\n") << "it builds nothing and takes no turns";
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(reported("ids")["whole_launches"], 2);
    EXPECT_EQ(reported("ids")["slices"], 2);
    EXPECT_EQ(reported("task")["whole_launches"], 100);
    EXPECT_EQ(reported("(read buffer)")["launches"], 102);
    EXPECT_EQ(json_of("report.json")["verdict"]["observed"], true);
    EXPECT_EQ(json_of("report.json")["verdict"]["build_ms"], 0);
  }
}

TEST_F(Observing, WorksFromTheVariableByTheHostsClockAndOnADriverWithNoLocks) {
  folder.write("host.toml", "format = 1\ninherits = \"pocl\"\nclock = \"host\"\n");
  for (const std::string command : {"CLSLICE_PROFILE=./host.toml OPENCL_LAYERS=$BUILD/lib/libclslice.so subject",
                                    "CLSLICE_OPENCL_LIBRARY=$OCLGRIND LD_LIBRARY_PATH=$STAND_IN subject"}) {
    const Result result = shell("CLSLICE_OBSERVE=on " + command + " ids tasks");
    EXPECT_EQ(result.out, "correct\n");
    EXPECT_THAT(result.err, ::testing::ContainsRegex("^clslice: This .*\n +task +100 +0 +100 ")) << command;
  }
}

TEST_F(Observing, CountsALaunchThatNeverEnds) {
  const Result result = shell(R"(
    clslice run --observe --summary --report report.json subject spin & run=$!
    trap 'kill $run 2>/dev/null' EXIT
    over() { clslice top --json | grep -q '"keeps_budget": false'; }
    retry over; clslice top --once; clslice pause $run; kill $run; wait $run)");
  EXPECT_THAT(result.out, ::testing::ContainsRegex("observed +no .* spin\n"));
  EXPECT_THAT(result.err, HasSubstr("is only being observed"));
  EXPECT_THAT(result.err, HasSubstr("This program needs slicing"));
  EXPECT_EQ(json_of("report.json")["verdict"]["worst_kernel"]["name"], "spin");
}

TEST_F(Observing, DoesNotKeepCommandsFromOtherProcessesOrFromTheRules) {
  const Result result = shell(R"(
    export XDG_CONFIG_HOME=$PWD/config
    clslice run --observe subject spin 2>/dev/null & observed=$!
    trap 'kill $observed $sliced 2>/dev/null' EXIT
    lists() { [ $(clslice top --json | grep -c '"pid"') = $1 ]; }
    retry lists 1; clslice set subject --share 50% --save; echo "status $?"
    clslice run subject spin 2>/dev/null & sliced=$!
    retry lists 2; clslice pause subject; echo "status $?"; kill $observed $sliced; wait)");
  EXPECT_THAT(result.out, ::testing::ContainsRegex("^Saved share = 50%.*\nstatus 0\nPaused subject .*\nstatus 0\n$"));
  EXPECT_THAT(result.err, HasSubstr("is only being observed"));
}

TEST_F(Observing, SaysHowToOverrideARuleThatTurnsClsliceOff) {
  folder.write("config/clslice/rules.toml", "[subject]\nenabled = false\n");
  const std::string command = "XDG_CONFIG_HOME=$PWD/config clslice run --observe subject ids";
  EXPECT_THAT(shell(command).err, HasSubstr("CLSLICE_ENABLED=on overrides that"));
  EXPECT_THAT(shell("CLSLICE_ENABLED=on " + command).err, HasSubstr("Longest launch"));
}

}  // namespace
}  // namespace clslice::testing
