#pragma once

#include <array>
#include <optional>

#include "clslice/duration.hpp"

namespace clslice {

/// Follows one cost through its readings. Every cost that sizes a slice is learnt by this rule:
///
/// - A reading within the noise moves the estimate part of the way.
/// - A rise beyond the noise is believed at once, since doubting a real one would overshoot again.
/// - A fall beyond the noise is met halfway, and only once the next reading is low too. The estimate goes no lower
///   than either of the two, so one freak reading never lowers it.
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

  /// The same, but for a fall that has yet to be confirmed.
  Duration lowest_cost() const { return last_fall_.value_or(cost_); }

  /// It averages the medians of three readings. It follows a rise slowly, so it may choose between sizes but not bound
  /// them.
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
