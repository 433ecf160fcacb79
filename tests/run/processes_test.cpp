#include "fixture.hpp"

namespace clslice::testing {
namespace {

class Processes : public Shell {
 protected:
  /// With the arbiter on. `start NAME COMMAND...` returns once that has made a launch, with its id in $NAME.
  /// `await TEXT` returns once `clslice top --json` shows it. No process is left behind.
  Result among_others(const std::string& commands) const {
    return shell(R"sh(
      set -e; unset CLSLICE_ARBITER; trap 'touch enough; kill -9 $(cat pids 2>/dev/null) 2>/dev/null || :' EXIT
      start() { name=$1; shift; "$@" >$name.out & eval "$name=$!"; echo $! >>pids; retry test -s $name.out; }
      shows() { clslice top --json >top.json; grep -q "$1" top.json; }
      await() { retry shows "$1"; }
      finish() { touch enough; for pid; do wait $pid; done; rm pids; }
      )sh" + commands);
  }

  nlohmann::json shown(const std::string& file = "top.json") const { return json_of(file).at("processes"); }
};

TEST_F(Processes, SixteenForkedWorkersAreRightThoughSomeAreKilled) {
  const Result result = among_others("CLSLICE_CACHE=cache timeout -s KILL 200 crowd fork 16");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "12 right, 4 killed\n");
  EXPECT_THAT(result.err, Not(HasSubstr("alone")));
}

TEST_F(Processes, DispatchersUnderTheLayerTakeTurnsWithIt) {
  const Result result = among_others("timeout -s KILL 100 clslice run --report report.json crowd twin 5");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(reported("tally")["launches"], 15);
}

TEST_F(Processes, AStoppedProcessHoldsNobodyUp) {
  const Result result = among_others(R"(
    start a env CLSLICE_PRIORITY=high crowd work 0; kill -STOP $a
    timeout -s KILL 100 crowd work 3; await '"stopped"'
    kill -CONT $a; finish $a)");
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Processes, TheLeastBudgetBindsAllThatTakeTurns) {
  const Result result = among_others(R"(
    start a env CLSLICE_BUDGET=9ms crowd work 0
    start b env CLSLICE_BUDGET=3ms crowd work 0
    start c env CLSLICE_BUDGET=5ms CLSLICE_ARBITER=off crowd work 0
    both() { shows pid && [ $(grep -c '"budget_ms": 3' top.json) = 2 ] && grep -q '"budget_ms": 5' top.json; }
    retry both; clslice pause $b; await '"budget_ms": 9'; clslice resume $b
    retry both; kill -9 $b; await '"budget_ms": 9'; finish $a $c)");
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Processes, TopSaysWhoseBudgetIsInForceAndWhoKeepsIt) {
  const Result result = among_others(R"(
    start a env CLSLICE_BUDGET=50s crowd work 0
    start b env CLSLICE_BUDGET=40s crowd work 0
    start c env CLSLICE_BUDGET=40s CLSLICE_ARBITER=off crowd work 0
    start d env CLSLICE_BUDGET=1us CLSLICE_ARBITER=off crowd work 0
    bound() { shows pid && [ $(grep -c "\"budget_from\": $b," top.json) = 2 ] && grep -q 'keeps_budget": false' top.json; }
    retry bound; echo "[$a, $b, $c, $d]" >ids; finish $a $b $c $d)");
  ASSERT_EQ(result.status, 0) << result.err;
  const nlohmann::json ids = json_of("ids");
  ASSERT_EQ(shown().size(), 4U);
  for (const nlohmann::json& row : shown()) {
    EXPECT_EQ(row.at("budget_from"), row.at("pid") == ids[0] ? ids[1] : row.at("pid"));
    EXPECT_EQ(row.at("own_budget_ms") != row.at("budget_ms"), row.at("pid") == ids[0]);
    EXPECT_EQ(row.at("keeps_budget"), row.at("pid") != ids[3]);
  }
}

TEST_F(Processes, DamagedOrForeignStateIsNeverTrusted) {
  for (const auto& [damage, fault] :
       {std::pair("yes | head -c 14368 >$f", "is damaged"), std::pair(": >$f", "is damaged"),
        std::pair("printf 9 | dd of=$f bs=1 seek=8 conv=notrunc", "is from another version")}) {
    const Result result = among_others(std::string("crowd work 1; f=$(ls runtime/*.turns); ") + damage +
                                       "; crowd work 2; crowd work 1 2>afterwards");
    EXPECT_EQ(result.status, 0) << damage;
    EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr("carries on alone"), HasSubstr(fault)));
    EXPECT_THAT(text_of("afterwards"), Not(HasSubstr("alone")));
  }
}

TEST_F(Processes, DamageUnderRunningProcessesCostsNoResult) {
  const Result result = among_others(R"(
    start a crowd work 0; start b crowd work 0
    for f in runtime/*; do yes | dd of=$f bs=1000 count=5 iflag=fullblock conv=notrunc 2>/dev/null; done
    warned() { [ $(grep -c 'carries on alone' err) = 2 ]; }
    retry warned; clslice top --once; finish $a $b)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("the status of process"));
}

TEST_F(Processes, ARemovedTurnFileIsMadeAgain) {
  const Result result = among_others(R"(
    start a crowd work 0; f=$(ls runtime/*.turns); rm $f; retry test -f $f; finish $a)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, Not(HasSubstr("alone")));
}

TEST_F(Processes, TopShowsWhatSetAndPauseHaveDone) {
  const Result result = among_others(R"(
    start a crowd work 0
    clslice set $a --share 50% --budget '2 ms'; clslice set $a --priority LOW; await '"low"'; clslice top --once
    clslice pause $a
    still() { shows paused; cp top.json before.json; shows paused; cmp -s top.json before.json; }
    retry still; cp top.json paused.json
    clslice resume $a; await '"running"'; finish $a; clslice top; echo $a >pid)");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, ::testing::ContainsRegex("crowd +running +low +2 ?ms +own +(yes|no) +50% .* tally\n"));
  EXPECT_THAT(result.out, HasSubstr("None of your processes"));
  const nlohmann::json paused = shown("paused.json").at(0);
  EXPECT_EQ(paused.at("pid"), json_of("pid"));
  EXPECT_EQ(paused.at("measured_share"), 0);
  EXPECT_EQ(paused.at("share"), 0.5);
  EXPECT_LE(paused.at("progress"), 1);
  EXPECT_GT(shown().at(0).at("kernel").at("slices"), paused.at("kernel").at("slices"));
}

TEST_F(Processes, PausingARunHoldsBackItsShortLaunchesToo) {
  const Result result = among_others(R"(
    unset CLSLICE_MAX_GROUPS; start a clslice run --priority high subject ids forever
    await '"high"'; clslice pause $a
    still() { shows paused; cp top.json before.json; shows paused; cmp -s top.json before.json; }
    retry still; clslice resume $a; await '"running"'; kill $a; wait $a || rm pids)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(shown().at(0).at("program"), "subject");
}

TEST_F(Processes, BadCommandsNameTheirFault) {
  for (const auto& [command, status, fault] :
       {std::tuple("pause", 2, "name a process"), std::tuple("resume 12x", 2, "'12x' is not a process id"),
        std::tuple("resume x12", 1, "is named 'x12'"), std::tuple("pause 0", 2, "not a process id"),
        std::tuple("pause 4294967297", 2, "not a process id"), std::tuple("set $$", 2, "give --budget"),
        std::tuple("set $$ --share 150%", 2, "out of range"),
        std::tuple("run --priority top true", 2, "low, normal or high"),
        std::tuple("pause $$", 1, "not one of yours")}) {
    const Result result = shell(std::string("clslice ") + command);
    EXPECT_EQ(result.status, status) << command;
    EXPECT_THAT(result.err, HasSubstr(fault));
  }
}

}  // namespace
}  // namespace clslice::testing
