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

  /// Set where there is no dispatch thread, so that whoever waits must step: once, and then sleep at most until then.
  std::function<void(Time)> drive;
};

}  // namespace clslice
