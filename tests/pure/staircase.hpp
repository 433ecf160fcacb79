// A device given by a formula.
#pragma once

#include <algorithm>
#include <vector>

#include "property.hpp"
#include "sizing/planner.hpp"

namespace clslice {

inline constexpr Count most_places = 32;
inline constexpr Limits four_milliseconds{Duration(4)};

/// Each unit holds `places` groups, and slows down once it has more than `lanes`.
struct Staircase {
  Count units = 4;
  Count places = 4;
  Count lanes = 4;
  Duration latency{0.5};

  Duration time(Count groups) const {
    const Count depth = divide_up(groups, units);
    const auto wave = [&](Count held) {
      return held == 0 ? Duration{} : latency * static_cast<double>(std::max(held, lanes)) / static_cast<double>(lanes);
    };
    const Count whole_waves = depth / places;
    return wave(places) * static_cast<double>(whole_waves) + wave(depth % places);
  }

  CostModel cold_model() const { return {units, most_places}; }

  /// Runs so many slices of an endless launch, and returns their sizes.
  std::vector<Count> teach(CostModel& model, int slices, const Limits& limits = four_milliseconds) const {
    std::vector<Count> sizes;
    for (int i = 0; i < slices; ++i) {
      const SlicePlan slice = plan_slice(model, most_groups, limits);
      model.observe(slice, time(slice.groups));
      sizes.push_back(slice.groups);
    }
    return sizes;
  }

  CostModel warm_model() const {
    CostModel model = cold_model();
    teach(model, 50);
    return model;
  }
};

inline Staircase draw_staircase(Count longest_wave_microseconds = 2000) {
  Staircase device{draw_magnitude(132), draw_magnitude(most_places)};
  device.lanes = draw(1, device.places);
  const Duration wave = std::chrono::microseconds(draw_magnitude(longest_wave_microseconds));
  device.latency = wave * static_cast<double>(device.lanes) / static_cast<double>(device.places);
  return device;
}

}  // namespace clslice
