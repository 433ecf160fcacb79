// A program may exit with commands pending. Our threads must leave the driver before it shuts down, but a static
// destructor that waits for its queue must not wait for ever.
#pragma once

#include "command/queue_hold.hpp"

namespace clslice::layer {

/// When a driver may have added exit handlers of its own.
enum class Moment { after_build, before_command };

/// Arranges for park_for_exit() to be called at exit, before the driver's own handlers.
void watch_for_exit(Moment moment = Moment::before_command);

/// The program has asked to be called back, so it may wait for a command without a call that we can see.
void expect_unseen_waits();

/// Stops the runtime, unless a thread of the program is waiting for it.
void park_for_exit();

bool is_parked_for_exit();

/// Whether the commands that are held are those of a parent process.
bool is_forked_child();

/// The same, with one warning. Such a child has none of our threads, so it can hold no command.
bool must_leave_alone();

/// A scope around any call that may wait for a held command, or ask about one. It restarts a runtime that was stopped
/// for exit.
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
