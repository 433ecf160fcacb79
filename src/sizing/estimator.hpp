#pragma once

#include <array>
#include <optional>

#include "clslice/duration.hpp"

namespace clslice {

/// Estimates one cost from a series of readings. Every cost that sizes a slice is learnt by these rules:
///
/// - A reading within the noise moves the estimate part of the way.
/// - A rise beyond the noise is accepted at once, since doubting a real rise would overshoot the budget again.
/// - A fall beyond the noise moves the estimate halfway, and only once the next reading is low too. The estimate stays
///   at or above both readings, so a single outlier never lowers it.
class Estimator {
 public:
  /// `cost` is for each unit of work, in a slice of `size` units. It must be more than zero.
  void observe(Duration cost, double size);

  bool is_measured() const { return size_ != 0; }

  /// Whether it rests on more than one reading.
  bool is_confirmed() const { return is_confirmed_; }

  /// Whether the last reading was within the noise.
  bool is_settled() const { return is_settled_; }

  /// Zero until measured.
  Duration cost() const { return cost_; }

  /// Like cost(), but it includes a fall that has not yet been confirmed.
  Duration lowest_cost() const { return last_fall_.value_or(cost_); }

  /// A running average of the medians of three readings. It follows a rise slowly, so use it to choose between sizes,
  /// and not to limit them.
  Duration mean_cost() const { return mean_cost_; }

  /// The mean error of recent estimates, as a fraction.
  double spread() const { return spread_; }

 private:
  Duration cost_{};
  Duration mean_cost_{};
  std::optional<Duration> last_fall_;  // Where the last reading would take the cost, if it was a fall.
  std::array<Duration, 2> last_readings_{};
  double size_ = 0;  // Of the last reading.
  double spread_ = 0.03;
  bool is_confirmed_ = false;
  bool is_settled_ = false;
};

}  // namespace clslice
