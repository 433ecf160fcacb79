#include <fstream>

#include "cli/qualify/findings.hpp"
#include "command_fixture.hpp"

namespace clslice::testing {
namespace {

class Qualify : public CommandFixture {
 protected:
  Qualify() { add_driver("pocl", "libpocl.so.2"); }

  nlohmann::json stored() const { return nlohmann::json::parse(std::ifstream(folder.path() / "clslice-qualify.json")); }
};

TEST_F(Qualify, FindsPoclExactAndRunsNothingWholeUnasked) {
  const auto report = json_of("qualify --time 1s");
  EXPECT_EQ(report, stored());
  EXPECT_EQ(report.at("format"), 1);
  EXPECT_EQ(report.at("checks").size(), 6U);
  for (const auto& check : report.at("checks")) EXPECT_EQ(check.at("outcome"), "exact") << check;
  EXPECT_EQ(report.at("sliced").size(), 3U);
  for (const auto& load : report.at("sliced")) {
    EXPECT_GT(load.at("frames"), 0) << load;
    EXPECT_GT(load.at("slices"), 0) << load;
  }
  EXPECT_FALSE(report.contains("whole") || report.contains("watchdog"));
  EXPECT_EQ(report.dump().find(folder.path().native()), std::string::npos);
  EXPECT_EQ(json_of("profile show").at("name"), "pocl");
}

TEST_F(Qualify, OutlivesACrashNamesAWrongResultAndWarnsBeforeWholeLaunches) {
  const ShellOutcome outcome =
      run("qualify --time 1s --whole --provoke-watchdog 2>&1", "OPENCL_LAYERS='" FAULTY_DEVICE "'");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(says(outcome.output, "Do not rely on clslice"));
  EXPECT_LT(outcome.output.find("freezes the desktop"), outcome.output.find("Device"));
  EXPECT_LT(outcome.output.find("hangs the GPU"), outcome.output.find("Device"));
  const auto report = stored();
  EXPECT_EQ(report.at("checks").at("transfers").at("outcome"), "wrong");
  EXPECT_TRUE(says(report.at("checks").at("suspension").at("detail"), "crashed"));
  EXPECT_EQ(report.at("checks").at("gate").at("outcome"), "exact");
  EXPECT_TRUE(says(report.at("sliced").at("long_group").at("skipped"), "would freeze"));
  EXPECT_EQ(report.at("whole").at("long_group").at("slices"), 0);
  EXPECT_TRUE(says(report.at("watchdog").at("skipped"), "no known limit"));
  EXPECT_FALSE(exists(folder.path() / "clslice-qualify.json.old"));
}

TEST_F(Qualify, TellsThatADriverLetAGroupRunPastItsLimit) {
  run("qualify --time 1s --provoke-watchdog 2>&1", "OPENCL_LAYERS='" PANFROST_NAMES "'");
  const auto watchdog = stored().at("watchdog");
  EXPECT_EQ(watchdog.at("limit_ms"), 500) << watchdog;
  EXPECT_EQ(watchdog.at("outcome"),
            watchdog.at("ended_after_ms") < 500 ? "too short to reach the limit" : "not killed");
}

TEST_F(Qualify, RefusesBeforeItMeasures) {
  expect_refusal("qualify --time 2", "--time");
  expect_refusal("qualify -o missing/out.json", "cannot write missing/out.json");
  expect_refusal("qualify --device abacus", "abacus", 1);
}

TEST(QualifyFindings, TheVerdictFollowsTheWorstFinding) {
  const cli::Json good = cli::Json::parse(R"({
    "checks": {"twins": {"outcome": "exact"}}, "tuning": {"is_spoiled": false},
    "idle": {"frames": 100, "late_frames": 0, "has_real_frames": true},
    "sliced": {"long_group": {"frames": 100, "late_frames": 2, "throughput_percent": 90}}})");
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"{}", "good", "kept 60 frames"},
      {R"({"idle": {"has_real_frames": false}})", "good", "stood in for frames"},
      {R"({"sliced": {"long_group": {"late_frames": 3}}})", "limited", "late beside the long group"},
      {R"({"sliced": {"long_group": {"throughput_percent": 50}}})", "limited", "at 50%"},
      {R"({"sliced": {"long_group": {"frames": null}}})", "limited", "not measured"},
      {R"({"checks": {"twins": {"outcome": "unavailable"}}})", "limited", "twins"},
      {R"({"tuning": {"error": "it crashed"}})", "limited", "tuning did not finish"},
      {R"({"checks": {"suspension": {"outcome": "wrong", "is_off_by_default": true}}})", "limited", "must stay off"},
      {R"({"sliced": {"stream": {"error": "it hung"}}})", "unsafe", "the stream did not finish"},
      {R"({"idle": {"late_frames": 9}})", "unknown", "no load"},
      {R"({"tuning": {"is_spoiled": true}})", "unknown", "close them"},
      {R"({"tuning": {"is_spoiled": true}, "checks": {"twins": {"outcome": "failed"}}})", "unsafe", "did not finish"}};
  for (const auto& [change, grade, words] : cases) {
    cli::Json report = good;
    report.merge_patch(cli::Json::parse(change));
    const cli::Json verdict = cli::qualification_verdict(report);
    EXPECT_EQ(verdict.at("grade"), grade) << change;
    EXPECT_NE(verdict.at("text").get<std::string>().find(words), std::string::npos) << verdict;
  }
}

TEST(QualifyFindings, KeepNoNameOfAFolderOrOfAKernelsBuild) {
  cli::Json json{{"errors", {"cannot run '/home/a name/bin/x': gone\nin /tmp/y", "AMD/ATI (6.1.0-ann)", "/a"}}};
  cli::remove_personal_data(json, "6.1.0-ann");
  EXPECT_EQ(json.at("errors"), cli::Json({"cannot run '.../x': gone\nin .../y", "AMD/ATI (6.1.0)", ".../a"}));
}

}  // namespace
}  // namespace clslice::testing
