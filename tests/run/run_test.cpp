#include <csignal>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using RunCommand = Shell;

TEST_F(RunCommand, SlicesByEachRoute) {
  for (const std::string route : {"auto", "layer", "Stand-In", "preload"}) {
    SCOPED_TRACE(route);
    expect_sliced_once(shell("clslice run --route " + route + " --report report.json subject ids"));
  }
  EXPECT_EQ(shell("ls runtime").out, "");
}

TEST_F(RunCommand, UsesTheLayerAloneWhereTheLoaderTakesIt) {
  EXPECT_EQ(shell("unset LD_LIBRARY_PATH; clslice run sh -c 'echo \"${OPENCL_LAYERS##*/},$LD_LIBRARY_PATH\"'").out,
            "libclslice.so.0,\n");
}

TEST_F(RunCommand, ChoosesTheStandInWhereTheLibraryIsADriver) {
  expect_sliced_once(shell(R"(
    mkdir vendor; cp "$OCLGRIND" vendor/libOpenCL.so
    LD_LIBRARY_PATH=$PWD/vendor clslice run --report report.json unversioned_subject ids)"));
}

TEST_F(RunCommand, PreloadsWhereProgramsNeedTheDriverByItsOwnName) {
  const std::string on_board = "LD_LIBRARY_PATH=$HERE/board clslice run --report report.json ";
  expect_sliced_once(shell(on_board + "board_subject ids tasks"));
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), HasSubstr("Oclgrind"));
  EXPECT_EQ(reported("task")["launches"], 100);
  EXPECT_THAT(shell(on_board + "--route stand-in board_subject ids").err, HasSubstr("try --route preload"));
}

TEST_F(RunCommand, PreloadsWhereLibOpenclIsAnEmptyShell) {
  const std::string on_board = R"(
    mkdir -p lib; cp -P "$HERE"/shell/libOpenCL* "$HERE/board/libmali.so.1" lib; export LD_LIBRARY_PATH=$PWD/lib
    clslice run --report report.json )";
  expect_sliced_once(shell(on_board + "board_subject ids"));
  expect_sliced_once(shell(on_board + "subject ids"));
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), HasSubstr("Oclgrind"));
}

TEST_F(RunCommand, GivesEachProgramTheLibraryThatItWasLinkedToWhereThereIsALoaderAndADriver) {
  const std::string on_board = R"(
    mkdir -p lib; cp "$HERE/board/libmali.so.1" lib; export LD_LIBRARY_PATH=$PWD/lib
    clslice run --report report.json )";
  expect_sliced_once(shell(on_board + "board_subject ids"));
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), HasSubstr("Oclgrind"));
  // As when libEGL brings a driver in.
  expect_sliced_once(shell(on_board + "sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 subject ids' $HERE/libold_driver.so"));
  EXPECT_THAT(reported("ids")["device"].get<std::string>(), Not(HasSubstr("Oclgrind")));
}

TEST_F(RunCommand, KeepsOtherLayersNearerTheDriverAndStillReachesChildren) {
  const std::string run = "OPENCL_LAYERS=first.so:second.so clslice run --report report.json ";
  EXPECT_THAT(shell(run + "printenv OPENCL_LAYERS").out,
              ::testing::MatchesRegex("first.so:second.so:/[^:]*clslice.so.0\n"));
  expect_sliced_once(shell(run + "subject platforms child"));
}

TEST_F(RunCommand, FindsItsLibrariesAfterAMove) {
  const std::string move = R"(mkdir -p "$TO/bin"; cp "$BUILD/bin/clslice" "$TO/bin"; ln -sf "$TO/bin/clslice" link
    ./link run true 2>missing; cp -a "$BUILD/lib" "$TO"
    ./link run --route preload --report report.json sh -c 'echo "$OPENCL_LAYERS"; subject ids')";
  const Result moved = shell("TO=\"$PWD/new place\"\n" + move);
  expect_sliced_once(moved);
  EXPECT_THAT(moved.out, HasSubstr("new place/lib/libclslice.so"));
  EXPECT_THAT(text_of("missing"), HasSubstr("there is no libclslice.so"));
  EXPECT_THAT(shell("TO=$PWD/a:b\n" + move).err, HasSubstr("because of the ':'"));
}

TEST_F(RunCommand, WorksInstalledAndMoved) {
  const Result result = shell(R"(
    ')" CMAKE_PROGRAM R"(' --install "$BUILD" --prefix "$PWD/first" >/dev/null; mv first second
    second/bin/clslice run --route stand-in --report report.json sh -c 'echo "$LD_LIBRARY_PATH"; subject ids')");
  expect_sliced_once(result);
  EXPECT_THAT(result.out, HasSubstr("/second/lib"));
}

TEST_F(RunCommand, PassesArgumentsInputAndEnvironmentUntouched) {
  EXPECT_EQ(shell(R"(clslice run printf '[%s]' '' 'a b' --budget -- '$x' '[1,2]' -h ++ run {} %%)").out,
            "[][a b][--budget][--][$x][[1,2]][-h][++][run][{}][%%]");
  EXPECT_EQ(shell(R"(clslice run --summary -- printf '[%s]' -- --help profile)").out, "[--][--help][profile]");
  EXPECT_EQ(shell(R"(echo in | X='x y' clslice run sh -c 'cat; echo "$X"')").out, "in\nx y\n");
  const std::string inherited = "grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd";
  EXPECT_EQ(shell("trap '' HUP; clslice run --trace t sh -c \"" + inherited + '"').out,
            shell("trap '' HUP; sh -c \"" + inherited + '"').out);
}

TEST_F(RunCommand, FlagsWinOverVariables) {
  EXPECT_EQ(
      shell("CLSLICE_BUDGET=9ms CLSLICE_SHARE=50% clslice run --budget '2 ms' printenv CLSLICE_BUDGET CLSLICE_SHARE")
          .out,
      "2 ms\n50%\n");
  EXPECT_EQ(shell("clslice run --cache here printenv CLSLICE_CACHE").out, (folder.path() / "here\n").native());
}

TEST_F(RunCommand, EndsAsTheProgramDid) {
  EXPECT_EQ(shell("clslice run sh -c 'exit 42'").status, 42);
  EXPECT_EQ(shell("exec clslice run sh -c 'kill -USR1 $$'").status, -SIGUSR1);
  EXPECT_EQ(shell("exec env --ignore-signal=CHLD clslice run sh -c 'exit 42'").status, 42);
  EXPECT_EQ(shell("clslice run ./out").status, 126);
  const Result missing = shell("echo old | tee r >t; clslice run --report r --trace t no-such-program");
  EXPECT_EQ(missing.status, 127);
  EXPECT_THAT(missing.err, HasSubstr("cannot run 'no-such-program'"));
  EXPECT_EQ(text_of("r") + text_of("t"), "old\nold\n");
}

TEST_F(RunCommand, PassesSignalsOn) {
  const Result result = shell(R"(
    mkfifo ready
    clslice run sh -c 'trap "exit 7" TERM; echo >ready; while sleep 0.02; do :; done' &
    read _ <ready; kill -TERM $!; wait $!)");
  EXPECT_EQ(result.status, 7);
  // cat ends only when the program's end of the pipe closes.
  EXPECT_EQ(shell(R"(
    mkfifo pipe; clslice run sh -c 'echo; exec sleep 600' >pipe &
    { read _; kill -KILL $!; cat; } <pipe)")
                .status,
            0);
}

TEST_F(RunCommand, SaysIfTheProgramNeverReachedIt) {
  EXPECT_THAT(shell("clslice run true").err, HasSubstr("'true' never reached clslice"));
  EXPECT_THAT(shell("clslice run env -u OPENCL_LAYERS subject platforms").err, HasSubstr("never reached"));
  EXPECT_EQ(shell("clslice run subject platforms").err, "");
}

TEST_F(RunCommand, SaysThatALauncherLeftItsProgramRunning) {
  const Result result = shell(R"(
    mkfifo go done
    clslice run --summary sh -c '(read _ <go; CLSLICE_REPORT=report.json subject ids; echo >done) &' 2>said
    echo >go; read _ <done)");
  expect_sliced_once(result);
  EXPECT_THAT(text_of("said"), ::testing::AllOf(HasSubstr("has ended and left process"), HasSubstr("--wait"),
                                                Not(HasSubstr("nothing was sliced"))));
}

TEST_F(RunCommand, WaitsForWhatALauncherLeftIfAskedButNotForOthers) {
  const Result result = shell(R"(
    (sleep 600 & echo $! >other
     exec clslice run --wait --report report.json \
       sh -c '(while kill -0 $$ 2>/dev/null; do sleep 0.02; done; setsid -f subject ids) & exit 7')
    [ $? = 7 ] && kill $(cat other))");
  expect_sliced_once(result);
}

TEST_F(RunCommand, LeavesAProcessThatOutlivesItInSightOfTop) {
  const Result result = shell(R"(
    clslice run sh -c 'subject ids forever >started & echo $! >pid; until [ -s started ]; do sleep 0.02; done'
    clslice top --json; kill -9 $(cat pid))");
  EXPECT_EQ(json_of("out").at("processes").at(0).at("pid"), json_of("pid")) << result.err;
}

TEST_F(RunCommand, SaysIfAProcessHadNoRoomForItsStatus) {
  // A limit on the size of files stands in for a full folder.
  const Result result =
      shell("LD_LIBRARY_PATH=$HERE/board clslice run --report report.json sh -c 'ulimit -f 8; board_subject ids'");
  EXPECT_EQ(result.out, "correct\n");
  EXPECT_THAT(result.err, HasSubstr("could not make its status file"));
  EXPECT_EQ(json_of("report.json")["verdict"]["complete"], false);
}

TEST_F(RunCommand, ARunInsideARunSlicesOnceAndBothReport) {
  expect_sliced_once(shell("clslice run --report report.json --trace t clslice run --report inner.json subject ids"));
  EXPECT_EQ(json_of("inner.json"), json_of("report.json"));
}

TEST_F(RunCommand, RefusesBadInputBeforeTheProgramStarts) {
  for (const auto& [command, message] :
       std::vector<std::pair<std::string, std::string>>{{"clslice run --budget soon", "budget"},
                                                        {"CLSLICE_SHARE=400% clslice run", "CLSLICE_SHARE"},
                                                        {"CLSLICE_SUMMARY=perhaps clslice run", "CLSLICE_SUMMARY"},
                                                        {"clslice run --profile nowhere", "nowhere"},
                                                        {"clslice run --route tunnel", "no route 'tunnel'"},
                                                        {"clslice run --hang-timeout 5", "with its unit"},
                                                        {"clslice run --report no/folder/r.json", "No such file"},
                                                        {"clslice run --trace .", "a regular file"},
                                                        {"clslice run --report x --trace x", "a file of its own"},
                                                        {"CLSLICE_OBSERVE=perhaps clslice run", "CLSLICE_OBSERVE"},
                                                        {"clslice run --observe --hang-timeout 5s", "changes nothing"},
                                                        {"clslice run --bugdet 4ms", "--bugdet"}}) {
    const Result result = shell(command + " echo started");
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_EQ(result.out, "") << command;
    EXPECT_THAT(result.err, HasSubstr(message)) << command;
  }
  EXPECT_THAT(shell("clslice run").err, HasSubstr("name a program"));
}

}  // namespace
}  // namespace clslice::testing
