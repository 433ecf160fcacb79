#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "support/shell.hpp"

namespace {

clslice::testing::ShellOutcome run_small_waits(const std::string& arguments) {
  return clslice::testing::run_shell(
      "'" WAITS_PROGRAM "' --buffer-mib 4 --host-mib 4 --launches 20 --run-time 10ms --repeats 1 " + arguments);
}

TEST(WaitsProgram, VerifiesEachKindOfScenarioAndReportsItsFigures) {
  const auto outcome =
      run_small_waits("--json --budget 2ms --only copy,fill,read,write,cpu-event,round-trip,out-of-order");
  ASSERT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_EQ(json.at("budget_ms"), 2);
  EXPECT_TRUE(json.at("device").is_string());
  const nlohmann::json& scenarios = json.at("scenarios");
  EXPECT_EQ(scenarios.size(), 7U);
  for (const nlohmann::json& scenario : scenarios) {
    EXPECT_EQ(scenario.at("verified"), true) << scenario;
    EXPECT_TRUE(scenario.at("figures").at("added_percent").at("sliced").at("median").is_number()) << scenario;
  }
  EXPECT_EQ(scenarios.at("copy").at("figures").at("probe_max_ms").at("target"), 4);
  for (const char* side : {"plain", "sliced"}) {
    EXPECT_GT(scenarios.at("read").at("figures").at("probe_max_ms").at(side).at("median"), 0) << side;
    EXPECT_GT(scenarios.at("cpu-event").at("figures").at("cpu_percent").at(side).at("median"), 0) << side;
    EXPECT_GT(scenarios.at("out-of-order").at("figures").at("growth").at(side).at("median"), 0) << side;
  }
}

TEST(WaitsProgram, VerifiesLightKernels) {
  const auto outcome = run_small_waits("--json --only addition-prime,data-stream");
  ASSERT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  for (const char* name : {"addition-prime", "data-stream"})
    EXPECT_EQ(json.at("scenarios").at(name).at("verified"), true) << name;
}

TEST(WaitsProgram, NamesTheDeviceAndTheSizeInItsText) {
  const auto outcome = run_small_waits("--only fill");
  EXPECT_EQ(outcome.status, 0);
  for (const char* part : {"Device:", "8 fills of 4 MiB", "Probe's longest wait", "Results are exact"})
    EXPECT_NE(outcome.output.find(part), std::string::npos) << part << " is not in\n" << outcome.output;
}

TEST(WaitsProgram, RefusesBadInput) {
  EXPECT_EQ(run_small_waits("--only nothing 2>&1").status, 2);
  EXPECT_EQ(run_small_waits("--budget soon 2>&1").status, 2);
}

}  // namespace
