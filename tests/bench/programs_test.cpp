#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <string>

#include "support/shell.hpp"

namespace {

using clslice::testing::run_shell;
using Outcome = clslice::testing::ShellOutcome;

Outcome run_matmult(const std::string& arguments) { return run_shell("'" MATMULT_PROGRAM "' " + arguments); }

TEST(MatmultProgram, QuietTimingPrintsTwoLines) {
  const Outcome outcome = run_matmult("-x 33 -i 1100 -q -t");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(std::regex_match(outcome.output, std::regex("Time: [0-9.]+\nGflops: [0-9.]+\n"))) << outcome.output;
}

TEST(MatmultProgram, JsonHasTheKeysThatScriptsUse) {
  const Outcome outcome = run_matmult("-x 97 --mode compare --json --budget 2ms");
  EXPECT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  EXPECT_EQ(json.at("verified"), true);
  EXPECT_EQ(json.at("bit_identical"), true);
  EXPECT_EQ(json.at("budget_ms"), 2);
  EXPECT_TRUE(json.at("device").is_string());
  EXPECT_GT(json.at("clblast").at("gflops"), 0);
  for (const char* mode : {"whole", "sliced"}) {
    for (const char* key : {"seconds", "gflops", "probe_p50_ms", "probe_p99_ms", "probe_max_ms", "frames"}) {
      EXPECT_GT(json.at(mode).at(key), 0) << mode << ' ' << key;
    }
  }
  for (const char* key : {"count", "mean_ms", "longest_ms", "group_latency_ms", "wave_groups"}) {
    EXPECT_TRUE(json.at("sliced").at("slices").at(key).is_number()) << key;
  }
}

TEST(MatmultProgram, SlicesClblastThroughTheLayer) {
  const Outcome outcome =
      run_shell("CLSLICE_MAX_GROUPS=1 '" MATMULT_PROGRAM "' -x 256 --kernel clblast --mode compare --repeats 1 --json");
  ASSERT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  EXPECT_EQ(json.at("bit_identical"), true);
  EXPECT_EQ(json.at("sliced").at("route"), "layer");
  EXPECT_GT(json.at("sliced").at("slices").at("count"), 3);
}

TEST(BenchProgram, ReportsTheCostOfATinyLaunch) {
  const Outcome outcome = run_shell("'" BENCH_PROGRAM "' --only tiny,stream --run-time '20 ms' --repeats 1 --json");
  ASSERT_EQ(outcome.status, 0);
  const auto cases = nlohmann::json::parse(outcome.output).at("cases");
  EXPECT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases.at("tiny").at("targets").at("added_enqueue_us").at("target"), 3);
  EXPECT_EQ(cases.at("stream").at("sliced").at("route"), "layer");
  EXPECT_GT(cases.at("stream").at("sliced").at("clslice_cpu_percent"), 0);
}

TEST(MatmultProgram, ResumesItsLoopOnlyWhereAWaveExceedsTheBudget) {
  for (const auto& [budget, kernel] : {std::pair("1us", "resumable"), std::pair("60s", "own")}) {
    const Outcome outcome = run_matmult(std::string("-x 97 --json --budget ") + budget);
    ASSERT_EQ(outcome.status, 0);
    EXPECT_EQ(nlohmann::json::parse(outcome.output).at("kernel"), kernel);
  }
}

TEST(BenchProgram, MeasuresAMarkedLoop) {
  const Outcome outcome = run_shell("'" BENCH_PROGRAM "' --only loop-group --run-time 50ms --repeats 1 --json");
  ASSERT_EQ(outcome.status, 0);
  EXPECT_EQ(nlohmann::json::parse(outcome.output).at("cases").at("loop-group").at("bit_identical"), true);
}

TEST(MatmultProgram, DrawsRealFramesOnRequest) {
  const Outcome outcome = run_matmult("-x 97 --probe gles --device cpu --json");
  ASSERT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  EXPECT_NE(json.at("probe").get<std::string>().find("separate process, on llvmpipe"), std::string::npos);
  EXPECT_GT(json.at("sliced").at("frames"), 0);
}

TEST(MatmultProgram, BadUsageExitsWithTwoAndNamesTheCause) {
  const std::pair<const char*, const char*> cases[] = {{"-x 0", "--size"},
                                                       {"-x -5", "--size"},
                                                       {"-x 2000000000", "too large"},
                                                       {"-i 0", "--iterations"},
                                                       {"--mode fast", "--mode"},
                                                       {"--precision half", "--precision"},
                                                       {"--budget 0", "budget"},
                                                       {"--budget soon", "budget"},
                                                       {"--share 200%", "share"},
                                                       {"--device abacus", "abacus"},
                                                       {"--json -t", "excludes"},
                                                       {"--frobnicate", "--frobnicate"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = run_matmult(arguments + std::string(" 2>&1"));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_NE(outcome.output.find(cause), std::string::npos) << arguments << ": " << outcome.output;
  }
}

TEST(MatmultProgram, CtrlCEndsAnEndlessRun) {
  const Outcome outcome =
      run_shell("timeout --preserve-status -s INT -k 60 1.5 '" MATMULT_PROGRAM "' -x 500 -i 2000000000 -q -t");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(outcome.output, "");
}

TEST(BenchProgram, AnUnknownCaseExitsWithTwoAndListsTheCases) {
  const Outcome outcome = run_shell("'" BENCH_PROGRAM "' --only nothing 2>&1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.output.find("long-wave"), std::string::npos) << outcome.output;
}

}  // namespace
