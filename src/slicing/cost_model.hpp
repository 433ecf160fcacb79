#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "slicing/geometry.hpp"
#include "slicing/wave_survey.hpp"

namespace clslice {

/// What a slice may cost.
struct Limits {
  Duration target{};                   ///< To stay under.
  Duration ceiling = Duration::max();  ///< Not to be risked even where one wave exceeds the target.
  bool overlaps = false;               ///< The next slice fills the units that a part wave leaves idle.
  bool is_cut_short = false;           ///< The target is lower than usual, for this slice only.
  bool may_pair = false;               ///< A slice may be queued as soon as the one before it starts.
  Duration lead{};  ///< So much is queued ahead in any case, so a shorter slice spares nobody a wait.
};

struct SlicePlan {
  enum class Purpose {
    survey,    ///< Sized to find the wave.
    growth,    ///< Held back by the cap on growth; the prediction is only an upper bound.
    steady,    ///< Sized to the target.
    leftover,  ///< Cut short by the end of a launch, a row or a region, or by a frame.
  };

  Count groups = 0;
  Purpose purpose = Purpose::steady;
  bool is_paired = false;  ///< It is less than a wave, and counts on the next slice to fill the device.

  /// The slice once the shape of the range has had its say.
  SlicePlan resized(Count real_groups) const;
};

/// What a slice's time means.
enum class Timing {
  exact,
  by_host,     ///< It may include a wait for another user of the device.
  overlapped,  ///< It is what the slice added to the one before it, which says nothing of a group's latency.
};

/// Learns what one kernel costs with one set of arguments, and sizes its slices.
class CostModel {
 public:
  CostModel(Count compute_units, Count most_groups_per_unit) : units_(compute_units), survey_(most_groups_per_unit) {}

  /// The next slice of a launch with `remaining` groups left.
  SlicePlan plan(Count remaining, const Limits& limits) const;

  void observe(const SlicePlan& slice, Duration time, Timing timing = Timing::exact);

  bool is_measured() const { return layers_ != 0; }

  /// Zero until a slice has been measured.
  Duration predict(Count groups) const { return layer_time_ * static_cast<double>(layers_in(groups)); }

  /// The mean error of recent predictions, as a fraction.
  double spread() const { return spread_; }

  Duration group_latency() const { return latency_; }
  Count wave_groups() const { return units_ * std::max(survey_.wave_layers(), survey_.flat_layers()); }

  /// Whether even the smallest useful slice takes longer than `budget`. One slow slice does not decide it.
  bool wave_exceeds(Duration budget) const;

 private:
  Count layers_in(Count groups) const { return std::max(divide_up(groups, units_), survey_.flat_layers()); }
  Duration aim_within(const Limits& limits) const;
  std::optional<SlicePlan> plan_long_wave(const Limits& limits) const;
  void learn_cost(Count layers, Duration time);

  Count units_;
  WaveSurvey survey_;

  // A layer is one group per compute unit. The time per layer includes the fixed cost of a slice of `layers_`, so it
  // overestimates larger slices, which is the safe side.
  Count layers_ = 0;
  Duration layer_time_{};
  Duration mean_layer_time_{};  // It follows a rise slowly, so it may choose between sizes but not bound them.
  double spread_ = 0.03;

  Duration latency_{};
  Duration previous_latency_{};
};

}  // namespace clslice
