// How a thread of the program's waits for what a scheduler does.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include "scheduler/link.hpp"

namespace clslice {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// A time-out of years means none, and would overflow the clock.
inline Deadline deadline_after(Duration timeout) {
  using Clock = std::chrono::steady_clock;
  if (!(timeout < std::chrono::hours(24 * 3650))) return std::nullopt;
  return Clock::now() + std::chrono::ceil<Clock::duration>(std::max(timeout, Duration{}));
}

/// Waits on `changed`, or steps the scheduler where it has no thread. Returns whether `is_over` came true in time.
template <class Condition>
bool wait_for_scheduler(const SchedulerLink& scheduler, std::condition_variable& changed,
                        std::unique_lock<std::mutex>& lock, Deadline deadline, const Condition& is_over) {
  while (scheduler.drive && !is_over()) {
    lock.unlock();
    scheduler.drive(deadline ? Time(*deadline) : never);
    lock.lock();
    if (deadline && std::chrono::steady_clock::now() >= *deadline) return is_over();
  }
  if (deadline) return changed.wait_until(lock, *deadline, is_over);
  changed.wait(lock, is_over);
  return true;
}

}  // namespace clslice
