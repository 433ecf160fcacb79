#pragma once

#include "command/job_state.hpp"
#include "command/queue_hold.hpp"

namespace clslice::layer {

/// For an event of the program's that depends on held commands. A wait for it sleeps on their holds, and it fails if
/// one of them does.
struct EventRecord {
  QueueHolds holds;

  /// Set for the event of a held command itself. That is the event of the barrier behind it, so the driver orders
  /// whatever waits for it, and these two make it answer as the command's.
  std::shared_ptr<JobState> job{};
  cl_command_type type = 0;
};

void note_event(cl_event event, EventRecord record) noexcept;

/// The holds that these events depend on, but for those that have ended well.
QueueHolds holds_of(EventList events);

/// Whether one of `holds` has failed. The program is then taken to know of it.
bool take_failure(const QueueHolds& holds);

/// Whether the program has a user event that it has yet to set. A command may then be waiting for the program itself.
bool has_unset_user_events();

}  // namespace clslice::layer
