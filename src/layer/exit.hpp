// A program may exit with launches pending. Our threads must then be out of the driver before it takes itself apart,
// and yet a static destructor that waits for its queue must not wait for ever.
#pragma once

namespace clslice::layer {

/// Has park_for_exit() called at exit. Call it after the driver has started, so that it runs before the driver's own.
void watch_for_exit();

/// Stops the runtime, unless a thread of the program is waiting for it.
void park_for_exit();

/// Around any call that may wait for a launch, or ask about one. It restarts a runtime that was parked.
class Waiting {
 public:
  Waiting();
  ~Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
};

}  // namespace clslice::layer
