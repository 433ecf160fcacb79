#pragma once

#include <vector>

#include "clslice/schedule.hpp"

namespace clslice {

/// A periodic task's needs, or a frame reservation's, which goes before every task.
struct Demand {
  Duration period{};
  Duration deadline{};
  Duration cost{};  ///< With its overheads.
  int priority = 0;
  bool is_frame = false;
};

/// What the engine puts in a release's way.
struct Hindrance {
  Duration budget{};
  Duration blocking{};  ///< The longest that less urgent turns which are already on the device can take.
  double share = 1;
};

/// A sufficient test, for any phases, that no task misses a deadline while other work is less urgent than every task.
Admission test_admission(const std::vector<Demand>& demands, Policy policy, const Hindrance& hindrance);

}  // namespace clslice
