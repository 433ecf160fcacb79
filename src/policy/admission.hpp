#pragma once

#include <vector>

#include "clslice/schedule.hpp"

namespace clslice {

/// The device time that a periodic task or a frame reservation needs. A reservation takes precedence over every task.
struct Demand {
  Duration period{};
  Duration deadline{};
  Duration cost{};  ///< With its overheads.
  int priority = 0;
  bool is_frame = false;
};

/// The delays that the engine itself can impose on a task's release.
struct Hindrance {
  Duration budget{};
  Duration blocking{};  ///< The longest that less urgent turns which are already on the device can take.
  double share = 1;
};

/// Tests that no task can miss a deadline, whatever the tasks' phases, provided that all other work is less urgent than
/// every task. The test is sufficient but not necessary.
Admission test_admission(const std::vector<Demand>& demands, Policy policy, const Hindrance& hindrance);

}  // namespace clslice
