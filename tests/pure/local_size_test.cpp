#include "slicing/local_size.hpp"

#include "property.hpp"

namespace clslice {
namespace {

constexpr GroupLimits gpu_limits{256, {256, 256, 64}, 32, 4};

TEST(LocalSize, DividesTheRangeWithinTheLimits) {
  for_all(500, [] {
    const Triple global = {draw_magnitude(1U << 31U), draw_magnitude(1U << 31U), draw_magnitude(1U << 31U)};
    const GroupLimits limits{draw_magnitude(1024),
                             {draw_magnitude(1024), draw_magnitude(1024), draw_magnitude(64)},
                             draw_magnitude(64),
                             draw_magnitude(200)};
    const Triple local = choose_local_size(global, limits);
    EXPECT_LE(local[0] * local[1] * local[2], limits.items);
    for (unsigned d = 0; d < 3; ++d) {
      ASSERT_GE(local[d], 1U);
      EXPECT_LE(local[d], limits.sizes[d]);
      EXPECT_EQ(global[d] % local[d], 0U);
    }
  });
}

TEST(LocalSize, PrefersFullLanesThenSizeThenWidth) {
  EXPECT_EQ(choose_local_size({4096, 4096, 1}, gpu_limits), (Triple{256, 1, 1}));
  EXPECT_EQ(choose_local_size({96'000 + 4000, 1, 1}, gpu_limits), (Triple{160, 1, 1}));  // Not 250.
  EXPECT_EQ(choose_local_size({8, 4096, 1}, gpu_limits), (Triple{8, 32, 1}));
}

TEST(LocalSize, APrimeRangeUsesItsOtherDimension) {
  EXPECT_EQ(choose_local_size({100'003, 1, 1}, gpu_limits), (Triple{1, 1, 1}));
  EXPECT_EQ(choose_local_size({100'003, 512, 1}, gpu_limits), (Triple{1, 256, 1}));
}

TEST(LocalSize, ASmallLaunchKeepsGroupsToCutBetween) {
  EXPECT_EQ(choose_local_size({1024, 1, 1}, gpu_limits), (Triple{64, 1, 1}));
  EXPECT_EQ(choose_local_size({64, 1, 1}, gpu_limits), (Triple{32, 1, 1}));
}

}  // namespace
}  // namespace clslice
