// A program may exit with commands pending. Our threads must then be out of the driver before it takes itself apart,
// and yet a static destructor that waits for its queue must not wait for ever.
#pragma once

#include "command/queue_hold.hpp"

namespace clslice::layer {

/// Has park_for_exit() called at exit. Call it after the driver has started, so that it runs before the driver's own.
void watch_for_exit();

/// The program has asked to be called back, so it may wait for a command without a call that we can see.
void expect_unseen_waits();

/// Stops the runtime, unless a thread of the program is waiting for it.
void park_for_exit();

bool is_parked_for_exit();

/// Whether the commands that are held are those of a parent process.
bool is_forked_child();

/// Around any call that may wait for a held command, or ask about one. It restarts a runtime that was parked.
class Waiting {
 public:
  Waiting();
  ~Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
};

/// Sleeps until the hold is released.
void sleep_on(QueueHold& hold);

}  // namespace clslice::layer
