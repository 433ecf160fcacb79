#pragma once

#include <optional>

#include "clslice/schedule.hpp"

namespace clslice {

/// The options that affect other processes.
struct Allowance {
  Duration budget{};
  double share = 1;
  Priority priority = Priority::normal;

  // Only for observers.
  Duration own_budget{};     ///< What `budget` would be if no other process had a smaller one.
  bool takes_turns = false;  ///< If false, its budget limits no other process.

  bool operator!=(const Allowance& other) const {
    return budget != other.budget || share != other.share || priority != other.priority ||
           own_budget != other.own_budget || takes_turns != other.takes_turns;
  }
};

/// What `clslice pause`, `resume` and `set` have asked of a process. What is set overrides the program's own options.
struct Controls {
  bool is_paused = false;
  std::optional<Duration> budget;
  std::optional<double> share;
  std::optional<Priority> priority;
};

}  // namespace clslice
