#include "slicing/sampling.hpp"

namespace clslice {
namespace {

// Both steps are golden sections, of the stripes and of 2^32, so even the first few positions are well spread.
constexpr Count stripe_step = 79;
constexpr std::uint32_t start_step = 0x9E3779B9;

constexpr Count inverse_stripe_step = 47;
static_assert(stripe_step * inverse_stripe_step % stripes == 1);

Count start_of(Count stripe, Count length) { return static_cast<std::uint32_t>(stripe * start_step) * length >> 32U; }

}  // namespace

bool can_sample(const Geometry& launch) {
  return launch.is_uniform() && launch.total_groups() >= stripes && launch.total_groups() <= Count{1} << 30U;
}

Count sampled_index(Count position, Count total) {
  const Count length = total / stripes;
  if (position / stripes >= length) return position;
  const Count stripe = position * stripe_step % stripes;
  return stripe * length + (start_of(stripe, length) + position / stripes) % length;
}

Count sampled_position(Count index, Count total) {
  const Count length = total / stripes;
  if (index >= length * stripes) return index;
  const Count stripe = index / length;
  return (index % length + length - start_of(stripe, length)) % length * stripes +
         stripe * inverse_stripe_step % stripes;
}

}  // namespace clslice
