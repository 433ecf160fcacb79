// A few random launches, each of which reads what the one before it wrote, and the check of what they left.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <vector>

#include "clslice/job.hpp"

namespace clslice::soak {

using Random = std::mt19937_64;

inline std::size_t pick(Random& random, std::size_t count) { return static_cast<std::size_t>(random() % count); }
inline bool one_in(Random& random, std::size_t count) { return pick(random, count) == 0; }

/// Its kernel is `stir`, and takes the burst's buffer and then a launch's scalars().
extern const char* const stir_source;

struct RandomLaunch {
  using Sizes = std::array<std::size_t, 3>;

  unsigned dimensions = 1;
  Sizes offset{0, 0, 0};
  Sizes global{1, 1, 1};
  Sizes local{1, 1, 1};
  bool has_local_size = true;

  std::uint32_t start = 0;   ///< Of its own words in the buffer, one for each item.
  std::uint32_t before = 0;  ///< The words of the launch before it run from here to `start`.
  std::uint32_t rounds = 0;
  std::uint32_t salt = 0;

  std::size_t items() const { return global[0] * global[1] * global[2]; }
  std::array<std::uint32_t, 5> scalars() const { return {start, before, rounds, salt, has_local_size}; }
};

struct Burst {
  explicit Burst(Random& random);

  /// Gives up unless each item of `launch` ran at most once, rightly, after all that ran of the launch before it, and
  /// as `claimed` says of its group.
  void verify(const RandomLaunch& launch, const std::function<GroupStatus(const RandomLaunch::Sizes&)>& claimed) const;

  std::vector<RandomLaunch> launches;
  std::vector<std::uint32_t> words;  ///< All zero, until the results are read into it.
};

}  // namespace clslice::soak
