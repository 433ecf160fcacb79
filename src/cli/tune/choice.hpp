// How tune decides, given its figures.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "clslice/duration.hpp"

namespace clslice::cli {

struct Score {
  Duration launch;     ///< The median.
  double cpu_percent;  ///< Of one core.
  Duration wait{};     ///< That of another queue's kernels, at the 95th percentile, if any were sent.
};

/// `scores` are in order of preference. Returns the first that is within 1% of the fastest. A score is excluded if its
/// wait is a quarter longer than both the budget and another score's wait. With `spares_cpu`, it is also excluded if it
/// needs a quarter of a core more than another.
inline std::size_t first_good_enough(const std::vector<Score>& scores, Duration budget, bool spares_cpu) {
  std::vector<std::size_t> left(scores.size());
  std::iota(left.begin(), left.end(), 0);
  const auto keep_near_best = [&](auto figure, auto most_given) {
    auto best = scores[left[0]].*figure;
    for (const std::size_t i : left) best = std::min(best, scores[i].*figure);
    const auto is_worse = [&](std::size_t i) { return scores[i].*figure > most_given(best); };
    left.erase(std::remove_if(left.begin(), left.end(), is_worse), left.end());
  };
  keep_near_best(&Score::wait, [&](Duration best) { return 1.25 * std::max(best, budget); });
  if (spares_cpu) keep_near_best(&Score::cpu_percent, [](double best) { return best + 25; });
  keep_near_best(&Score::launch, [](Duration best) { return 1.01 * best; });
  return left[0];
}

/// The result of having two queues write one buffer.
struct SharedWrites {
  static constexpr int least_concurrent_pairs = 24;

  int pairs = 0;
  int concurrent_pairs = 0;  ///< Those whose second launch was submitted before the first had ended.
  bool has_lost_writes = false;

  /// Exact results prove nothing unless enough pairs of launches were in flight together.
  bool allows_overlap() const { return !has_lost_writes && concurrent_pairs >= least_concurrent_pairs; }
};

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
