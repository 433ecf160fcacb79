// The summary's verdict, and what else a run says of how it went.
#include "fixture.hpp"
#include "report/kernel_names.hpp"
#include "report/report.hpp"
#include "report/status_observer.hpp"

namespace clslice::testing {
namespace {

using ::testing::AllOf;
using Launches = std::vector<std::vector<double>>;

class Verdicts : public Shell {
 protected:
  /// Each launch is the times of its slices.
  void add_kernel(const std::string& name, const Launches& launches, double budget = 4) {
    KernelTotals& totals = status.kernel(status.add_kernel(name, 0));
    for (const std::vector<double>& launch : launches) {
      ++totals.sliced_launches;
      Duration so_far{};
      for (const double slice : launch) {
        totals.slices.add(Duration(slice));
        totals.occupancy.add_slice(Duration(slice), so_far += Duration(slice), Duration(budget));
      }
    }
    totals.occupancy.cause.assign("The cause of " + name + '.');
    totals.occupancy.remedy.assign("The remedy for " + name + '.');
  }

  Report report() const {
    Report sum;
    sum.add(status.copy());
    return sum;
  }

  StatusFile status{""};
};

TEST_F(Verdicts, OpenTheSummaryWithTheFiguresAndTheWorstKernel) {
  add_kernel("stray", {{3, 90, 3, 4}});
  add_kernel("steady", {{50, 50, 50, 50}, {10}});
  add_kernel("fine", {std::vector<double>(100, 4.01), std::vector<double>(289, 1)});
  status.process().details[0].build_time = Duration(1500);
  EXPECT_THAT(report().summary(),
              ::testing::StartsWith(
                  "clslice: Slicing helped, but a slice still held the device for 90 ms, which is over a frame.\n"
                  "  Budget          4 ms, kept for 70% of the 1 s of device time\n"
                  "  Longest launch  401 ms\n"
                  "  Longest slice   90 ms\n"
                  "  Over a frame    29% of the device time was in pieces over 16.7 ms (99% if unsliced)\n"
                  "  Builds          1.5 s in clslice's own builds\n"
                  "  Worst kernel    steady, with a slice of 50 ms\n"
                  "  Cause           The cause of steady.\n"
                  "  Remedy          The remedy for steady.\n"));
  auto verdict = nlohmann::json::parse(report().json())["verdict"];
  EXPECT_EQ(verdict["finding"], "partly_helped");
  EXPECT_EQ(verdict["slices_over_frame_ms"], 290);
  EXPECT_EQ(verdict["build_ms"], 1500);
  EXPECT_EQ(verdict["worst_kernel"]["remedy"], "The remedy for steady.");
}

TEST_F(Verdicts, FollowTheLongestLaunchAndSlice) {
  struct Case {
    Launches launches;
    double budget;
    bool is_observed;
    const char* finding;
    const char* remedy;
  };
  std::vector<double> with_noise(100, 4);
  with_noise.push_back(9);
  for (const Case& each : std::vector<Case>{{{}, 4, false, "nothing_recorded", ""},
                                            {{{4, 4, 4}, {1}}, 4, false, "not_needed", ""},
                                            {{with_noise}, 4, false, "helped", ""},
                                            {{{9, 9, 9}}, 4, false, "helped", "The remedy"},
                                            {{{40, 40, 40}}, 50, false, "partly_helped", "The budget allows"},
                                            {{{332}, {1, 1}}, 4, false, "did_not_help", "The remedy"},
                                            {{{16}}, 4, true, "not_needed", ""},
                                            {{{17}}, 4, true, "needed", "Run it again"}}) {
    Assessment assessment;
    assessment.is_observed = each.is_observed;
    add_kernel("k", each.launches, each.budget);
    assessment.add({"k", "", "", status.copy().kernels.back().occupancy});
    EXPECT_STREQ(name_of(assessment.finding()), each.finding);
    EXPECT_THAT(assessment.remedy(), ::testing::StartsWith(each.remedy));
    EXPECT_EQ(assessment.remedy().empty(), *each.remedy == '\0') << each.finding;
  }
}

TEST_F(Verdicts, SurviveAMergeThroughAFile) {
  add_kernel("k", {{3, 90}});
  status.process().details[0].build_time = Duration(7);
  Report twice = report();
  twice.add(status.copy());
  for (int time = 0; time < 2; ++time) report().merge_into(folder.path() / "report.json");
  EXPECT_EQ(text_of("report.json"), twice.json());
  EXPECT_EQ(json_of("report.json")["verdict"]["build_ms"], 14);
}

TEST_F(Verdicts, SayThatTheyLeaveOutAReportOfTheFirstRelease) {
  folder.write("report.json", R"({"format": "clslice-report", "version": 1, "processes": 1, "kernels": [
    {"name": "old", "program": "p", "device": "d", "launches": 1, "sliced_launches": 1, "whole_launches": 0,
     "direct_launches": 0, "whole_reason": null, "slices": 2, "failed_slices": 0, "group_latency_ms": 1,
     "wave_groups": 2, "slice_ms": {"min": 3, "mean": 3, "p50": 3, "p99": 3, "max": 3, "total": 6,
                                    "histogram": [[3.158, 2]]}}]})");
  add_kernel("new", {{2}});
  for (int time = 0; time < 2; ++time) report().merge_into(folder.path() / "report.json");
  EXPECT_EQ(reported("old")["slices"], 2);
  EXPECT_EQ(reported("new")["launches"], 2);
  EXPECT_EQ(json_of("report.json")["verdict"]["complete"], false);
}

TEST_F(Verdicts, ReadAStatusFileOfTheFirstRelease) {
  add_kernel("first", {{2, 3}});
  add_kernel("second", {{5}});
  StatusCopy copy = status.copy();
  copy.process.version = 2;
  std::string bytes(reinterpret_cast<const char*>(&copy.process), 3848);
  for (const KernelTotals& kernel : copy.kernels) bytes.append(reinterpret_cast<const char*>(&kernel), 2136);

  const auto old = read_status(folder.write("old", bytes));
  ASSERT_TRUE(old);
  EXPECT_EQ(old->kernels.at(1).name.text(), "second");
  EXPECT_EQ(old->kernels.at(1).slices.total.count(), 5);
  EXPECT_EQ(old->process.details[0].own_budget.count(), 0);
  Report sum;
  sum.add(*old);
  EXPECT_THAT(sum.summary(), AllOf(HasSubstr("older clslice"), HasSubstr("second"), Not(HasSubstr("No launch"))));
  EXPECT_FALSE(read_status(folder.write("old", bytes.substr(0, bytes.size() - 1))));
}

TEST_F(Verdicts, AgreeWithTheTableOfARealRun) {
  const Result result = shell("clslice run --budget 1us --exempt ids --summary --report report.json subject ids ids");
  EXPECT_EQ(result.status, 0);
  auto verdict = json_of("report.json")["verdict"];
  EXPECT_EQ(verdict["longest_launch_ms"], reported("ids")["slice_ms"]["max"]);
  EXPECT_EQ(verdict["device_ms"], reported("ids")["slice_ms"]["total"]);
  EXPECT_EQ(verdict["budget_ms"], 0.001);
  EXPECT_THAT(result.err, HasSubstr("Remedy          Take it out of --exempt"));

  shell("clslice run --report report.json subject ids");
  verdict = json_of("report.json")["verdict"];
  EXPECT_EQ(verdict["longest_launch_ms"], reported("ids")["slice_ms"]["total"]);
  EXPECT_EQ(verdict["longest_slice_ms"], reported("ids")["slice_ms"]["max"]);
  EXPECT_GT(verdict["build_ms"], 0);
}

TEST_F(Verdicts, CountLaunchesThatWentStraightToTheDriver) {
  StatusObserver observer;
  observer.sent_directly({}, "k", Duration(0.5));
  Report sum;
  sum.add(observer.copy());
  EXPECT_THAT(sum.summary(), AllOf(HasSubstr("little to gain"), HasSubstr("kept for 100% of the 500 us")));
}

TEST_F(Verdicts, CountASliceThatNeverReturned) {
  EXPECT_EQ(shell("clslice run --suspend off --hang-timeout 3s --report report.json subject spin").status, 124);
  auto worst = json_of("report.json")["verdict"]["worst_kernel"];
  EXPECT_GT(worst["longest_slice_ms"], 2900);
  EXPECT_THAT(worst["cause"].get<std::string>(), HasSubstr("had not returned"));
}

TEST_F(Verdicts, ALongWaitForOurBuildIsAnnouncedWhileItLasts) {
  // It stands in for a compiler that is slow, and ends only once the user has been told.
  const Result result = shell(R"(
    printf '#!/bin/sh\nfor n in $(seq 400); do grep -q "has waited" %s/err && touch %s/told && break; sleep 0.05; done' \
      "$PWD" "$PWD" >slow; chmod +x slow
    CLSLICE_COMPILER=$PWD/slow clslice run --report report.json subject ids; ls told)");
  expect_sliced_once(result);
  EXPECT_THAT(result.err, HasSubstr("kernel 'ids' has waited 2 s for clslice"));
}

TEST_F(Verdicts, AKernelNameThatMatchesNothingIsReportedOnceForAllProcesses) {
  const std::string names = "CLSLICE_ASCENDING=task,Ids CLSLICE_SUSPEND=auto,ids=off,idz=always CLSLICE_ANY_ORDER='*' ";
  EXPECT_EQ(shell(names + "clslice run sh -c 'subject ids && subject task && subject platforms' 2>&1 | grep names").out,
            "clslice: warning: the ascending option names 'Ids', but no such kernel was launched, only 'ids', 'task'\n"
            "clslice: warning: the suspend option names 'idz', but no such kernel was launched, only 'ids', 'task'\n");
  const std::string alone = "OPENCL_LAYERS=$BUILD/lib/libclslice.so CLSLICE_EXEMPT=a CLSLICE_OFFSET_SAFE=b ";
  EXPECT_THAT(shell(alone + "subject ids").err,
              AllOf(HasSubstr("exempt option names 'a'"), HasSubstr("offset_safe option names 'b'")));
  EXPECT_EQ(shell(alone + "subject platforms").err, "");
  EXPECT_THAT(unmatched_kernel_names({{"exempt", "k"}}, {"a", other_kernels_name}), ::testing::IsEmpty());
}

}  // namespace
}  // namespace clslice::testing
