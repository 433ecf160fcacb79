#pragma once

#include "command/queue_hold.hpp"
#include "intake/queue_jobs.hpp"
#include "scheduler/waiting.hpp"

namespace clslice::layer {

/// For an event of the program's that depends on held commands. A wait for it sleeps on their holds, and it fails if
/// one of them does.
struct EventRecord {
  QueueHolds holds;

  /// Set for the event of a held command itself. That is really the event of the barrier behind the command, so the
  /// driver orders whatever waits for it. These two members make queries answer as if it were the command's.
  std::shared_ptr<JobState> job{};
  cl_command_type type = 0;
};

void note_event(cl_event event, EventRecord record) noexcept;

/// Null if the event depends on no held command.
std::shared_ptr<EventRecord> event_record(cl_event event);

/// Its execution status, as the program is told it.
cl_int event_status(cl_event event);

/// Flushes its queue, and returns whether its command has ended in time, however it ended. Call it inside a Waiting.
bool wait_for_event(cl_event event, Deadline deadline);

/// The held commands whose own events these are.
Jobs jobs_of(EventList events);

/// The holds that these events depend on, except those that have succeeded.
QueueHolds holds_of(EventList events);

/// Whether one of `holds` has failed. The program is then assumed to know of the failure.
bool take_failure(const QueueHolds& holds);

/// Whether the program has a user event that it has yet to set. A command may then be waiting for the program itself.
bool has_unset_user_events();

}  // namespace clslice::layer
