#include "engine/wakeup.hpp"

#include <utility>

#include "driver/table.hpp"

namespace clslice {

void Wakeup::ring() {
  {
    const std::lock_guard lock(mutex_);
    is_rung_ = true;
  }
  rung_.notify_one();
}

void Wakeup::ring_after(cl_event event) {
  // The call may come after the engine is gone, so it owns a reference.
  using Reference = std::shared_ptr<Wakeup>;
  auto* reference = new Reference(shared_from_this());
  const auto call = [](cl_event, cl_int, void* data) {
    const std::unique_ptr<Reference> owned(static_cast<Reference*>(data));
    (*owned)->ring();
  };
  if (driver().clSetEventCallback(event, CL_COMPLETE, call, reference) != CL_SUCCESS) delete reference;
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
