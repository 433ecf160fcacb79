#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/tradeoff/chunking.hpp"
#include "bench/tradeoff/report.hpp"
#include "bench/tradeoff/sweep.hpp"
#include "clslice/error.hpp"
#include "support/shell.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::bench {
namespace {

Point point_with(Method method, double p99_ms, const std::vector<double>& seconds, bool is_correct = true) {
  Point point{{method, Duration(4)}, {}};
  for (const double run : seconds) point.samples.push_back({run, p99_ms, p99_ms, is_correct});
  return point;
}

Sweep sweep_against(const Point& rival) {
  return {"<a & b>",
          "",
          true,
          {point_with(Method::whole, 400, {1, 1, 1}), point_with(Method::clslice, 4, {1.10, 1.11, 1.12}), rival}};
}

bool beats_clslice(const Point& rival) {
  const Sweep sweep = sweep_against(rival);
  return !points_that_beat(sweep, sweep.points[1]).empty();
}

TEST(Tradeoff, AWinnerIsCorrectAndBetterInBothByMoreThanTheSpread) {
  EXPECT_TRUE(beats_clslice(point_with(Method::tuned_chunks, 3, {1.05, 1.05, 1.06})));
  EXPECT_FALSE(beats_clslice(point_with(Method::tuned_chunks, 5, {1.05, 1.05, 1.06})));
  EXPECT_FALSE(beats_clslice(point_with(Method::tuned_chunks, 3, {1.095, 1.095, 1.095})));
  EXPECT_FALSE(beats_clslice(point_with(Method::tuned_chunks, 3, {1.0, 1.05, 1.09})));
  EXPECT_FALSE(beats_clslice(point_with(Method::tuned_chunks, 3, {1.05, 1.05, 1.06}, false)));
}

TEST(Tradeoff, OnlyTheBestSettingsOfEachMethodAreRepeated) {
  Sweep sweep{"", ""};
  run_sweep(sweep, {}, [](const Setting& setting) {
    const double time = std::max(setting.time.count(), 0.1);
    const double seconds = setting.method == Method::tuned_chunks ? 1 + 1 / time : 1;
    return Sample{seconds, time, time, setting.method != Method::chunks_at_once};
  });
  std::map<Method, int> repeated;
  for (const Point& point : sweep.points) {
    if (point.samples.size() != 3) continue;
    ++repeated[point.setting.method];
    EXPECT_TRUE(point.setting.method != Method::chunks_in_window || point.setting.time == Duration(0.25));
  }
  const std::map<Method, int> expected{{Method::clslice, 6},
                                       {Method::whole, 1},
                                       {Method::chunks_in_window, 1},
                                       {Method::tuned_chunks, 4},
                                       {Method::bounded_queue, 1}};
  EXPECT_EQ(repeated, expected);
}

TEST(Tradeoff, OfflineTimingKeepsTheMostExpensiveLaunchAndTuningTheFirst) {
  Chunking chunking(100000, 10);
  for (const double per_row : {0.001, 0.1, 0.001}) {
    chunking.study([&](std::uint64_t rows) { return Duration(per_row * static_cast<double>(rows)); });
  }
  EXPECT_EQ(chunking.rows_per_chunk({Method::chunks_in_window, Duration(4.5)}), 40U);
  EXPECT_EQ(chunking.rows_per_chunk({Method::chunks_at_once, Duration(0.01)}), 10U);
  EXPECT_EQ(chunking.rows_per_chunk({Method::tuned_chunks, Duration(4.5)}), 4480U);
  EXPECT_EQ(chunking.rows_per_chunk({Method::bounded_queue}), 100000U);
}

Tradeoff load_from_text(const std::string& text) {
  const testing::TemporaryFolder folder;
  return load_tradeoff(folder.write("results.json", text));
}

TEST(Tradeoff, SavedResultsDrawTheSamePlot) {
  const Tradeoff tradeoff{"device", "probe", true, {sweep_against(point_with(Method::tuned_chunks, 3, {1}, false))}};
  const Tradeoff loaded = load_from_text("\xEF\xBB\xBF" + as_json(tradeoff));
  EXPECT_EQ(as_json(loaded), as_json(tradeoff));
  EXPECT_EQ(as_svg(loaded), as_svg(tradeoff));
  EXPECT_NE(as_svg(loaded).find(">&lt;a &amp; b&gt;<"), std::string::npos);
  EXPECT_NE(as_svg(loaded).find("SIMULATED"), std::string::npos);
  EXPECT_NE(as_text(loaded).find("WRONG RESULT"), std::string::npos);
}

TEST(Tradeoff, DamagedResultsAreRefused) {
  const auto good =
      nlohmann::json::parse(as_json({"", "", false, {sweep_against(point_with(Method::tuned_chunks, 3, {1}))}}));
  const std::pair<const char*, nlohmann::json> changes[] = {{"/format", 2},
                                                            {"/workloads/0/points", nlohmann::json::array()},
                                                            {"/workloads/0/points/0/method", "clslice"},
                                                            {"/workloads/0/points/1/method", "magic"},
                                                            {"/workloads/0/points/1/runs", nullptr},
                                                            {"/workloads/0/points/1/runs/0/seconds", 0},
                                                            {"/workloads/0/points/1/runs/0/probe_max_ms", -1}};
  for (const auto& [place, value] : changes) {
    nlohmann::json bad = good;
    bad[nlohmann::json::json_pointer(place)] = value;
    EXPECT_THROW(load_from_text(bad.dump()), Error) << place;
  }
  EXPECT_THROW(load_from_text(std::string(100000, '[')), Error);
  EXPECT_THROW(load_tradeoff("/dev/zero"), Error);
}

TEST(TradeoffProgram, ChunksByOffsetAreWrongForClblastAlone) {
  const auto outcome =
      testing::run_shell("'" TRADEOFF_PROGRAM "' --only sgemm,halves --budgets 4ms --repeats 1 --run-time 20ms --json");
  ASSERT_EQ(outcome.status, 0);
  const auto json = nlohmann::json::parse(outcome.output);
  ASSERT_EQ(json.at("workloads").size(), 2U);
  for (const auto& workload : json.at("workloads")) {
    std::set<std::string> wrong;
    for (const auto& point : workload.at("points")) {
      if (point.at("correct") == false) wrong.insert(point.at("method").get<std::string>());
    }
    const std::set<std::string> chunked{"chunks_at_once", "chunks_in_window", "tuned_chunks"};
    EXPECT_EQ(wrong, workload.at("name") == "sgemm" ? chunked : std::set<std::string>());
  }
}

}  // namespace
}  // namespace clslice::bench
