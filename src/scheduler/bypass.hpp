#pragma once

#include <algorithm>
#include <mutex>

#include "scheduler/arbiter.hpp"

namespace clslice {

/// Lets short launches onto a device without asking its scheduler, for as long as nobody is waiting for a turn and what
/// is queued should end within the budget. Thread-safe; only the Arbiter's lock is taken under its own.
class Bypass {
 public:
  explicit Bypass(Arbiter& arbiter) : arbiter_(arbiter) {}

  /// From the scheduler: its own turns should end at `busy_until`, and work may be queued up to `window` ahead.
  void publish(Time busy_until, Duration window) {
    const std::lock_guard lock(mutex_);
    scheduler_busy_until_ = busy_until;
    window_ = window;
  }

  bool try_take(Time now, Duration cost) {
    const std::lock_guard lock(mutex_);
    const Time end = std::max({now, scheduler_busy_until_, busy_until_}) + cost;
    if (end > now + window_ || !arbiter_.lets_by(now, end)) return false;
    busy_until_ = end;
    return true;
  }

  /// Says that launches of this total cost are known to have ended.
  void give_back(Duration cost) {
    const std::lock_guard lock(mutex_);
    busy_until_ -= cost;
  }

  /// When the launches that were let through should end.
  Time busy_until() const {
    const std::lock_guard lock(mutex_);
    return busy_until_;
  }

 private:
  Arbiter& arbiter_;
  mutable std::mutex mutex_;
  Time busy_until_{};
  Time scheduler_busy_until_{};
  Duration window_{};
};

}  // namespace clslice
