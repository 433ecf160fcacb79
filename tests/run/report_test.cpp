#include "report/report.hpp"

#include "arbiter/status_folder.hpp"
#include "clslice/setup.hpp"
#include "fixture.hpp"
#include "platform/files.hpp"
#include "support/has_compiler.hpp"

namespace clslice::testing {
namespace {

class Reports : public Shell {
 protected:
  /// For commands that do without `clslice run`.
  Result with_layer(const std::string& commands) const {
    return shell("export OPENCL_LAYERS=$BUILD/lib/libclslice.so\n" + commands);
  }

  void expect_three_processes() const {
    EXPECT_EQ(json_of("report.json")["version"], 1);
    EXPECT_EQ(json_of("report.json")["processes"], 3);
    auto ids = reported("ids");
    EXPECT_EQ(ids["sliced_launches"], 4);
    EXPECT_EQ(ids["program"], "subject");
    EXPECT_EQ(ids["route"], has_compiler() ? "rewritten" : "prelude");
    EXPECT_GT(ids["slice_ms"]["min"], 0);
    EXPECT_LE(ids["slice_ms"]["min"], ids["slice_ms"]["p50"]);
    EXPECT_LE(ids["slice_ms"]["p50"], ids["slice_ms"]["max"]);

    std::map<int, double> track_ends;
    int slices = 0;
    int groups = 0;
    auto trace = json_of("trace.json");
    for (auto& event : trace["traceEvents"]) {
      if (event["ph"] != "X") continue;
      double& end = track_ends[event["tid"]];
      EXPECT_GE(event["ts"], end);
      end = event["ts"].get<double>() + event["dur"].get<double>();
      ++slices;
      groups += event["args"]["groups"].get<int>();
    }
    EXPECT_EQ(track_ends.size(), 3U);
    EXPECT_EQ(slices, ids["slices"]);
    EXPECT_EQ(groups, 4 * 16);
  }
};

TEST_F(Reports, RunAddsUpItsProcessesEvenOneThatIsKilled) {
  const Result result = shell(R"(
    echo old | tee report.json >trace.json
    clslice run --report report.json --trace trace.json --summary \
      sh -c 'cd /; subject ids ids & subject ids fork & subject ids die; wait')");
  expect_three_processes();
  EXPECT_THAT(result.err, ::testing::ContainsRegex("launches +sliced +slices[^\n]*\n +ids +4 +4 "));
}

TEST_F(Reports, VariablesDoTheSameWithoutRun) {
  const Result result = with_layer(R"(
    export CLSLICE_REPORT=report.json CLSLICE_TRACE=trace.json CLSLICE_SUMMARY=ON
    subject ids chdir ids & subject ids fork & subject ids; wait; ls runtime)");
  expect_three_processes();
  EXPECT_THAT(result.err, ::testing::ContainsRegex(" ids +2 +2 "));
  EXPECT_THAT(result.out, Not(HasSubstr(".status")));
}

TEST_F(Reports, CountAResumedLaunchOnce) {
  folder.write("loop.cl", resumable_header() + R"(
    kernel void task(global uint* out CLSLICE_RESUMABLE) {
      uint i = 0;
      CLSLICE_RESUME(CLSLICE_KEEP(uint, i));
      CLSLICE_FOR(i, 100) ++*out;
      CLSLICE_SUSPEND(CLSLICE_KEEP(uint, i));
    })");
  shell("export SUBJECT_SOURCE=\"$(cat loop.cl)\"; clslice run --report report.json subject task");
  EXPECT_EQ(reported("task")["launches"], 1);
  EXPECT_EQ(reported("task")["sliced_launches"], 1);
  EXPECT_GT(reported("task")["slices"], 1);
}

TEST_F(Reports, SayWhyAKernelRanWhole) {
  const Result result = shell("clslice run --exempt ids --report report.json --summary subject ids tasks");
  EXPECT_EQ(reported("ids")["whole_launches"], 1);
  EXPECT_THAT(reported("ids")["whole_reason"].get<std::string>(), HasSubstr("exempt"));
  EXPECT_THAT(result.err, HasSubstr("    ran whole: "));
  EXPECT_EQ(reported("task")["launches"], 100);
  EXPECT_GT(reported("task")["direct_launches"], 0);
  EXPECT_TRUE(reported("task")["whole_reason"].is_null());
}

TEST_F(Reports, VariablesNeverReplaceAFileOfAnotherKind) {
  const Result result = with_layer("echo '{\"mine\": 1}' | tee r >t; CLSLICE_REPORT=r CLSLICE_TRACE=t subject ids");
  EXPECT_EQ(result.out, "correct\n");
  EXPECT_THAT(result.err, HasSubstr("is not a clslice report"));
  EXPECT_THAT(result.err, HasSubstr("is not a clslice trace"));
  EXPECT_EQ(text_of("r") + text_of("t"), "{\"mine\": 1}\n{\"mine\": 1}\n");
}

TEST_F(Reports, AFullDiskIsSaidAndCostsOnlyTheOutput) {
  const Result result = shell("clslice run --report /dev/full subject ids");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("No space left"));
}

TEST_F(Reports, StatusStaysOutOfAFolderThatOthersCanRead) {
  const Result result = with_layer("mkdir -m 755 runtime; CLSLICE_REPORT=report.json subject ids");
  expect_sliced_once(result);
  EXPECT_EQ(with_layer("subject ids die; ls runtime").out, "correct\n");
  EXPECT_THAT(shell("clslice run true").err, HasSubstr("CLSLICE_RUNTIME_DIR"));
}

TEST_F(Reports, AKilledProcessesStatusIsReadableUntilTheNextSweepsIt) {
  with_layer("subject ids die");
  const auto files = entries_of(folder.path() / "runtime");
  ASSERT_EQ(files.size(), 1U);
  EXPECT_FALSE(status_owner(files[0]));
  const auto status = read_status(files[0]);
  ASSERT_TRUE(status);
  EXPECT_EQ(status->kernels.at(0).name.text(), "ids");
  EXPECT_EQ(status->process.devices[0].turns_ended, status->kernels[0].slices.count);
  EXPECT_FALSE(status->process.devices[0].is_busy());

  const std::string bytes = text_of(files[0]);
  for (const std::size_t offset :
       {offsetof(ProcessStatus, version), offsetof(ProcessStatus, device_count), offsetof(ProcessStatus, kernel_count),
        sizeof(ProcessStatus) + offsetof(KernelTotals, device)}) {
    EXPECT_FALSE(read_status(folder.write("damaged", std::string(bytes).replace(offset, 1, "x")))) << offset;
  }
  EXPECT_FALSE(read_status(folder.write("damaged", bytes.substr(0, bytes.size() - 1))));
  EXPECT_EQ(with_layer("subject ids; ls runtime").out, "correct\n");
}

TEST_F(Reports, MemoryIsBoundedAndNoLaunchIsLost) {
  Report report;
  for (int process = 0; process < 5; ++process) {
    StatusFile file(folder.path());
    for (int kernel = 0; kernel < 1100; ++kernel) {
      ++file.kernel(file.add_kernel(std::to_string(process * 1100 + kernel), 0)).direct_launches;
    }
    report.add(file.copy());
  }
  auto json = nlohmann::json::parse(report.json());
  int launches = 0;
  for (auto& kernel : json["kernels"]) launches += kernel["launches"].get<int>();
  EXPECT_EQ(launches, 5500);
  EXPECT_EQ(json["kernels"].size(), Report::most_kernels + 1);
}

TEST_F(Reports, MergingThroughAFileLosesNothingAndNamesStayText) {
  StatusFile file("");
  KernelTotals& totals = file.kernel(file.add_kernel("a\"b\\c\x1b\xc3\xa9", 0));
  totals.whole_reason.assign("no source");
  for (int slice = 1; slice <= 1000; ++slice) totals.slices.add(Duration(slice / 8.0));
  EXPECT_NEAR(totals.slices.quantile(0.5).count(), 62.5 * 1.045, 62.5 * 0.046);
  EXPECT_EQ(totals.slices.quantile(1).count(), 125);

  Report once;
  once.add(file.copy());
  Report twice = once;
  twice.add(file.copy());
  once.merge_into(folder.path() / "report.json");
  once.merge_into(folder.path() / "report.json");
  EXPECT_EQ(text_of("report.json"), twice.json());
  EXPECT_EQ(reported("a\"b\\c \xc3\xa9")["slices"], 2000);
}

}  // namespace
}  // namespace clslice::testing
