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

unsigned choose_run_bits(const Geometry& launch, Count compute_units) {
  if (!launch.is_uniform() || launch.total_groups() > Count{1} << 30U) return 0;
  // Longer runs share more of what they read, but a slice of one wave should still hold several.
  if (compute_units >= 32 && launch.total_groups() >= 4 * round_groups(4)) return 4;
  return launch.total_groups() >= round_groups(2) ? 2 : 0;
}

Count sampled_index(Count position, Count total, unsigned run_bits) {
  const Count length = total / round_groups(run_bits);
  const Count run = position >> run_bits;
  if (run / stripes >= length) return position;
  const Count stripe = run * stripe_step % stripes;
  return position + ((stripe * length + (start_of(stripe, length) + run / stripes) % length - run) << run_bits);
}

Count sampled_position(Count index, Count total, unsigned run_bits) {
  const Count length = total / round_groups(run_bits);
  const Count run = index >> run_bits;
  if (run >= length * stripes) return index;
  const Count stripe = run / length;
  const Count round = (run % length + length - start_of(stripe, length)) % length;
  return index + ((round * stripes + stripe * inverse_stripe_step % stripes - run) << run_bits);
}

}  // namespace clslice
