#include "command/transfer_work.hpp"

#include <gtest/gtest.h>

namespace clslice {
namespace {

Count most_bytes(const Transfer& transfer, const Limits& limits) {
  return most_blocks(transfer, limits) * blocks_of(transfer).local[0] * transfer.pixel_bytes;
}

TEST(TransferCost, IsNotKnownForAnotherShapeOfTheSameSize) {
  Transfer wide;
  wide.type = CL_COMMAND_COPY_BUFFER_RECT;
  wide.region = {4096, 1024, 1};
  Transfer narrow = wide;
  narrow.region = {1, wide.bytes(), 1};
  Transfer taller = wide;
  taller.region[1] *= 2;

  TransferCosts costs;
  costs.remember_speed(shape_of(wide), wide.bytes(), Duration(1));
  EXPECT_EQ(costs.cost_of(shape_of(taller), taller.bytes(), {}), Duration(2));
  EXPECT_FALSE(costs.cost_of(shape_of(narrow), narrow.bytes(), {}));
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
