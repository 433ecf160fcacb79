#include "command_fixture.hpp"

namespace clslice::testing {
namespace {

class Tune : public CommandFixture {
 protected:
  Tune() { add_driver("pocl", "libpocl.so.2"); }
};

TEST_F(Tune, WritesAProfileThatIsThenChosenAndKeepsTheUsersOwnSettings) {
  folder.write("clslice/profiles/pocl.toml", "share = '90%'\nwatchdog = '800ms'\n");
  const auto report = json_of("tune --time 1s --fps 5 --force");
  const auto& measurements = report.at("measurements");
  EXPECT_TRUE(says(measurements.at("probe").at("description"), "separate process"));
  EXPECT_EQ(measurements.at("clock").at("is_sane"), true);
  EXPECT_EQ(measurements.at("waiting").at("tried").size(), 4U);
  EXPECT_EQ(measurements.at("writes").at("allows_overlap"), true);
  EXPECT_GT(measurements.at("overlap").at("tried").at(1).at("wait_p95_ms"), 0);
  EXPECT_EQ(measurements.at("budget").at("tried").at(0).at("budget_ms"), 50);  // The watchdog bounds it, not the frame.
  EXPECT_GT(measurements.at("budget").at("tried").at(0).at("frames"), 0);

  const auto profile = json_of("profile show");
  EXPECT_EQ(profile.at("file"), report.at("file"));
  EXPECT_EQ(profile.at("basis"), report.at("is_spoiled") ? "unstated" : "measured");
  EXPECT_EQ(profile.at("share"), "90%");
  EXPECT_EQ(profile.at("watchdog"), "800ms");
  EXPECT_EQ(profile.at("caches_builds"), true);

  EXPECT_EQ(run_shell(report.at("undo")).status, 0);
  EXPECT_EQ(json_of("profile show").at("name"), "pocl");
}

TEST_F(Tune, InstallsNothingOnABusyMachine) {
  const std::string hogs = "for i in $(seq $(nproc --all)); do timeout 60 yes >/dev/null & hogs=\"$hogs $!\"; done;";
  const ShellOutcome outcome = run("tune --time 1s 2>&1; status=$?; kill $hogs; exit $status", "cd .;" + hogs);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(says(outcome.output, "none was written"));
  EXPECT_EQ(json_of("profile show").at("name"), "pocl");
}

TEST_F(Tune, LeavesTheBudgetAloneWithoutEglAndKeepsTheFileThatItReplaces) {
  folder.write("it's.toml", "precious");
  const auto report = json_of("tune --time 1s -o \"it's.toml\"", "__EGL_VENDOR_LIBRARY_FILENAMES=none.json");
  EXPECT_TRUE(says(report.at("measurements").at("probe").at("error"), "EGL has no renderer"));
  EXPECT_FALSE(json_of("profile show \"it's.toml\"").contains("budget"));
  EXPECT_EQ(run_shell(report.at("undo")).status, 0);
  EXPECT_EQ(file_size(folder.path() / "it's.toml"), 8U);
  EXPECT_EQ(json_of("profile show").at("name"), "pocl");
}

TEST_F(Tune, TurnsOverlapOffUnlessTwoQueuesAreSeenToWriteExactly) {
  ASSERT_EQ(json_of("profile show").at("overlap"), true);
  for (const bool loses_writes : {true, false}) {
    const std::string driver = std::string(loses_writes ? "" : "ONE_AT_A_TIME=1") + " OPENCL_LAYERS='" QUEUE_COPIES "'";
    const auto measurements =
        json_of("tune --time 1s --budget 2ms -o out.toml", driver + " __EGL_VENDOR_LIBRARY_FILENAMES=none.json")
            .at("measurements");
    EXPECT_EQ(json_of("profile show out.toml").at("overlap"), false);
    EXPECT_TRUE(measurements.at("overlap").at("tried").empty());
    EXPECT_EQ(measurements.at("writes").at("has_lost_writes"), loses_writes);
  }
}

TEST_F(Tune, RefusesBeforeItMeasures) {
  folder.write("jumpy.toml", "watchdog = '10ms'");
  expect_refusal("tune --fps 0", "--fps");
  expect_refusal("tune --fps fast", "--fps");
  expect_refusal("tune --fps 60 --budget 4ms", "only one");
  expect_refusal("tune --time 2", "--time");
  expect_refusal("tune -o missing/out.toml", "cannot write missing/out.toml");
  expect_refusal("tune -o vendors", "not a plain file");
  expect_refusal("tune --device abacus", "abacus");
  expect_refusal("tune --dry-run --profile jumpy.toml", "too short", 1);
}

}  // namespace
}  // namespace clslice::testing
