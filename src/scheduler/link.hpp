#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "scheduler/process.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

/// What a job needs to reach its scheduler. It outlives the scheduler, as a job may.
struct SchedulerLink {
  std::shared_ptr<Wakeup> wakeup;
  std::atomic<bool> has_cancellation{false};
  const Process process{};

  /// Set if there is no dispatch thread, so that a waiting thread must step the scheduler itself. It steps once, and
  /// then sleeps at most until the given time.
  std::function<void(Time)> drive;
};

}  // namespace clslice
