#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "bench/tradeoff/results.hpp"

namespace clslice::bench {

/// How the known methods size the chunks of one kernel and range. They cut its last dimension, between rows of groups.
class Chunking {
 public:
  /// A chunk of one dimension is kept to a multiple of `compute_units` where it can be. Give 1 for more dimensions.
  Chunking(std::uint64_t rows, std::uint64_t compute_units) : rows_(rows), compute_units_(compute_units) {}

  /// Call this for each launch before the timed runs. `time_rows` runs that many of the launch's first rows, and waits.
  /// The offline timing keeps the most expensive launch. The tuning at start-up sees only the first launch.
  void study(const std::function<Duration(std::uint64_t rows)>& time_rows);

  std::uint64_t rows_per_chunk(const Setting& setting) const;

 private:
  std::uint64_t rows_;
  std::uint64_t compute_units_;
  Duration most_expensive_launch_{};
  std::vector<std::pair<std::uint64_t, Duration>> trials_;  // With increasing numbers of rows.
};

}  // namespace clslice::bench
