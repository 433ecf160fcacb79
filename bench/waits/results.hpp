#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/spread.hpp"
#include "bench/waits/scenarios.hpp"

namespace clslice::bench {

struct WaitFigure {
  std::string key;  ///< In JSON.
  std::string label;
  std::string unit;
  std::optional<Spread> plain;  ///< Empty if the figure compares the two sides.
  Spread sliced;
  std::optional<double> target = {};

  bool is_met() const { return !target || sliced.median <= *target; }
};

struct ScenarioResult {
  std::string name;
  std::string description;
  std::vector<WaitFigure> figures;
  bool is_verified;
};

/// Runs the two sides in turn, `repeats` times after a first run that is not timed.
ScenarioResult compare_sides(const Scenario& scenario, const std::string& device, const Sizes& sizes, unsigned repeats);

}  // namespace clslice::bench
