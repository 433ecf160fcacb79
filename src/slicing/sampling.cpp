#include "slicing/sampling.hpp"

namespace clslice {
namespace {

// A golden section of 128, so even the first few positions are well spread.
constexpr Count stripe_step = 79;
constexpr Count inverse_stripe_step = 47;
static_assert(stripe_step * inverse_stripe_step % (1U << most_stripe_bits) == 1);

// By the stripe's square: starts that advance by any fixed step fall into one column at some width of picture.
Count start_of(Count stripe, Count length) {
  constexpr std::uint32_t golden_section = 0x9E3779B9;
  return static_cast<std::uint32_t>(stripe * stripe * golden_section) * length >> 32U;
}

}  // namespace

Sampling choose_sampling(const Geometry& launch, Count compute_units) {
  if (!launch.is_uniform() || launch.total_groups() > Count{1} << 30U) return {};
  // Longer runs share more of what they read, but a slice of one wave should still hold several.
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
