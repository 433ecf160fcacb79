#include "command/transfer_work.hpp"

#include <gtest/gtest.h>

namespace clslice {
namespace {

Count most_bytes(const Transfer& transfer, const Limits& limits) {
  return most_blocks(transfer, limits) * blocks_of(transfer).local[0] * transfer.pixel_bytes;
}

TEST(TransferSlices, RepeatAFillsPatternFewerTimesThanASigned32BitCountHolds) {
  for (const std::size_t pattern_bytes : {1, 4, 128}) {
    Transfer fill;
    fill.type = CL_COMMAND_FILL_BUFFER;
    fill.region = {Count{1} << 40U, 1, 1};
    fill.pattern_bytes = pattern_bytes;
    EXPECT_EQ(most_bytes(fill, {}) / pattern_bytes, Count{1} << 30U);
  }
}

TEST(TransferSlices, TakeAQuarterOfAMebibyteForAWorkGroupWhateverTheirRows) {
  Limits limits;
  limits.max_groups = 2;
  for (const Count width : {64, 4096, 1 << 24}) {
    Transfer copy;
    copy.type = CL_COMMAND_COPY_BUFFER_RECT;
    copy.region = {width, 100'000, 1};
    EXPECT_EQ(most_bytes(copy, limits), Count{512} << 10U);
  }
}

}  // namespace
}  // namespace clslice
