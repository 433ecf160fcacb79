#include <map>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using TransferReports = Shell;

TEST_F(TransferReports, NameEachKindOfLargeTransferAndTraceItsSlices) {
  const Result result = shell("clslice run --report report.json --trace trace.json --summary mover");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "correct\n");

  std::map<std::string, int> traced_slices;
  auto trace = json_of("trace.json");
  for (auto& event : trace["traceEvents"]) {
    if (event["cat"] == "transfer") ++traced_slices[event["name"]];
  }
  EXPECT_EQ(traced_slices.size(), 3U);
  for (const char* name : {"(fill buffer)", "(copy image to buffer)", "(read buffer rect)"}) {
    auto entry = reported(name);
    EXPECT_EQ(entry["launches"], 1) << name;
    EXPECT_EQ(entry["sliced_launches"], 1) << name;
    EXPECT_GE(entry["slices"], 4) << name;
    EXPECT_EQ(entry["slices"], traced_slices[name]) << name;
    EXPECT_THAT(result.err, HasSubstr(name));
  }
  EXPECT_TRUE(reported("(write buffer)").empty());
}

}  // namespace
}  // namespace clslice::testing
