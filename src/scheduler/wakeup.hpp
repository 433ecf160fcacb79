#pragma once

#include <CL/cl.h>

#include <condition_variable>
#include <mutex>

#include "core/time.hpp"

namespace clslice {

/// How other threads make the scheduler's next step come early. Its lock is a leaf: nothing is called under it.
class Wakeup {
 public:
  Wakeup();
  ~Wakeup();
  Wakeup(const Wakeup&) = delete;
  Wakeup& operator=(const Wakeup&) = delete;

  void ring();

  /// Rings when `event` ends, from a thread of the driver. The driver may be late or never call back, so poll as well.
  void ring_after(cl_event event);

  /// Returns at `deadline`, or as soon as it has been rung since it last returned.
  void sleep_until(Time deadline);

  /// Whether it has been rung since this was last asked. For an owner that steps the scheduler and does not sleep here.
  bool take_ring();

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool is_rung_ = false;
};

}  // namespace clslice
