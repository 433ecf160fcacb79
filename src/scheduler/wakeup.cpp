#include "scheduler/wakeup.hpp"

#include <unordered_set>
#include <utility>

#include "driver/table.hpp"

namespace clslice {
namespace {

struct LivingWakeups {
  std::mutex mutex;  ///< Taken before a wakeup's own.
  std::unordered_set<const void*> wakeups;
};

/// Never destroyed, since the driver may call back while the process exits.
LivingWakeups& living() {
  static auto* const instance = new LivingWakeups;
  return *instance;
}

}  // namespace

Wakeup::Wakeup() {
  const std::lock_guard lock(living().mutex);
  living().wakeups.insert(this);
}

Wakeup::~Wakeup() {
  const std::lock_guard lock(living().mutex);
  living().wakeups.erase(this);
}

void Wakeup::ring() {
  {
    const std::lock_guard lock(mutex_);
    is_rung_ = true;
  }
  rung_.notify_one();
}

void Wakeup::ring_after(cl_event event) {
  // The callback owns nothing, because PoCL never calls it for an event that fails. A late call may find another Wakeup
  // at this address, which then only wakes needlessly.
  const auto call = [](cl_event, cl_int, void* data) {
    const std::lock_guard lock(living().mutex);
    if (living().wakeups.count(data) != 0) static_cast<Wakeup*>(data)->ring();
  };
  driver().clSetEventCallback(event, CL_COMPLETE, call, this);
}

void Wakeup::sleep_until(Time deadline) {
  std::unique_lock lock(mutex_);
  if (deadline == never) {
    rung_.wait(lock, [&] { return is_rung_; });
  } else {
    rung_.wait_until(lock, std::chrono::ceil<std::chrono::nanoseconds>(deadline), [&] { return is_rung_; });
  }
  is_rung_ = false;
}

bool Wakeup::take_ring() {
  const std::lock_guard lock(mutex_);
  return std::exchange(is_rung_, false);
}

}  // namespace clslice
