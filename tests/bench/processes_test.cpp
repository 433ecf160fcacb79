#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "bench/processes/slice_log.hpp"
#include "support/shell.hpp"

namespace clslice::bench {
namespace {

TEST(SliceLogs, OnlySlicesOfDifferentProcessesOverlap) {
  const auto between = [](double start, double end) { return Interval{Duration(start), Duration(end)}; };
  const std::vector<SliceLog> logs{{between(0, 4), between(3, 6)}, {between(5, 8), between(9, 20)}};
  EXPECT_EQ(busy_time(logs, between(1, 10)).count(), 8);
  EXPECT_EQ(time_with(2, logs, between(1, 10)).count(), 1);
}

TEST(ProcessesProgram, ReportsEachCheckWithAndWithoutTheArbiter) {
  const auto outcome = testing::run_shell("'" PROCESSES_PROGRAM "' --only equal --repeats 1 --run-time 100ms --json");
  ASSERT_EQ(outcome.status, 0);
  const auto report = nlohmann::json::parse(outcome.output);
  EXPECT_TRUE(report.at("device").is_string());
  for (const char* key : {"value", "without_arbiter", "least", "most"})
    EXPECT_TRUE(report.at("checks").at("overlap").at(key).is_number()) << key;
}

}  // namespace
}  // namespace clslice::bench
