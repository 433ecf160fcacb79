// How tune decides, given its figures.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "clslice/duration.hpp"

namespace clslice::cli {

struct Score {
  Duration launch;     ///< The median.
  double cpu_percent;  ///< Of one core.
};

/// `scores` are in order of preference. The answer is the first that is within 1% of the fastest. With `spares_cpu`,
/// none counts that needs a quarter of a core more than another does.
inline std::size_t first_good_enough(const std::vector<Score>& scores, bool spares_cpu) {
  double least_cpu = scores[0].cpu_percent;
  for (const Score& score : scores) least_cpu = std::min(least_cpu, score.cpu_percent);
  const auto counts = [&](const Score& score) { return !spares_cpu || score.cpu_percent <= least_cpu + 25; };
  Duration fastest = Duration::max();
  for (const Score& score : scores) fastest = counts(score) ? std::min(fastest, score.launch) : fastest;
  const auto is_good = [&](const Score& score) { return counts(score) && score.launch <= fastest * 1.01; };
  return static_cast<std::size_t>(std::find_if(scores.begin(), scores.end(), is_good) - scores.begin());
}

/// The longest that tune lets a launch be, so that it would be safe even whole, and at a quarter of the clock.
inline Duration longest_safe_launch(std::optional<Duration> watchdog) {
  return std::min(watchdog.value_or(Duration::max()) / 8, Duration(400));
}

/// Largest first. The largest leaves a quarter of each frame for drawing it, and is at most half a safe launch.
inline std::vector<Duration> budgets_to_try(Duration period, std::optional<Duration> watchdog) {
  const Duration largest = std::min(period * 0.75, longest_safe_launch(watchdog) / 2);
  std::vector<Duration> budgets;
  for (const double part : {1.0, 2.0 / 3, 1.0 / 3, 1.0 / 6, 1.0 / 12}) {
    const double exact = largest.count() * part;
    const double rounded = exact >= 1 ? std::floor(exact) : std::floor(exact * 10) / 10;
    if (rounded >= 0.5 && (budgets.empty() || rounded < budgets.back().count())) budgets.emplace_back(rounded);
  }
  return budgets;
}

}  // namespace clslice::cli
