#include "slicing/sampling.hpp"

namespace clslice {
namespace {

// About 128 divided by the golden ratio, so even the first few positions are well spread.
constexpr Count stripe_step = 79;
constexpr Count inverse_stripe_step = 47;
static_assert(stripe_step * inverse_stripe_step % (1U << most_stripe_bits) == 1);

// The start depends on the square of the stripe's index. Starts that advanced by a fixed step would all fall in one
// column for some width of image.
Count start_of(Count stripe, Count length) {
  constexpr std::uint32_t golden_section = 0x9E3779B9;
  return static_cast<std::uint32_t>(stripe * stripe * golden_section) * length >> 32U;
}

}  // namespace

Sampling choose_sampling(const Geometry& launch, Count compute_units) {
  if (!launch.is_uniform() || launch.total_groups() > Count{1} << 30U) return {};
  // Groups in longer runs share more of the memory that they read, but a slice of one wave should still hold several
  // runs.
  constexpr Sampling long_runs{4, most_stripe_bits};
  constexpr Sampling short_runs{2, most_stripe_bits};
  if (compute_units >= 32 && launch.total_groups() >= 4 * long_runs.round_groups()) return long_runs;
  return launch.total_groups() >= short_runs.round_groups() ? short_runs : Sampling{};
}

Count sampled_index(Count position, Count total, Sampling sampling) {
  const Count length = total / sampling.round_groups();
  const Count run = position >> sampling.run_bits;
  const Count round = run / sampling.stripes();
  if (round >= length) return position;
  const Count stripe = run * stripe_step % sampling.stripes();
  return position + ((stripe * length + (start_of(stripe, length) + round) % length - run) << sampling.run_bits);
}

Count sampled_position(Count index, Count total, Sampling sampling) {
  const Count stripes = sampling.stripes();
  const Count length = total / sampling.round_groups();
  const Count run = index >> sampling.run_bits;
  if (run >= length * stripes) return index;
  const Count stripe = run / length;
  const Count round = (run % length + length - start_of(stripe, length)) % length;
  return index + ((round * stripes + stripe * inverse_stripe_step % stripes - run) << sampling.run_bits);
}

}  // namespace clslice
