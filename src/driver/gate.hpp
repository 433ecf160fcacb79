// The two commands with which a place is kept in a program's queue.
#pragma once

#include "driver/handle.hpp"

namespace clslice {

/// What clslice needs to know of a program's queue. It owns nothing.
struct QueueInfo {
  cl_command_queue id = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool is_out_of_order = false;
  bool has_wait_list_calls = true;  ///< OpenCL 1.2's. PoCL and rusticl lack the 1.1 calls that they replaced.
};

/// Throws Error.
QueueInfo describe_queue(cl_command_queue queue);

struct EventList {
  cl_uint size = 0;
  const cl_event* events = nullptr;

  const cl_event* begin() const { return events; }
  const cl_event* end() const { return events != nullptr ? events + size : nullptr; }
};

/// Enqueues and flushes a marker: a command that completes when a launch in its place could start. The dispatch thread
/// may then poll it without ever waiting for the queue's lock. Throws Error.
EventHandle enqueue_marker(const QueueInfo& queue, EventList wait_list);

/// A user event, and a barrier on it that holds up the commands behind it. It opens at the latest when it is destroyed.
class Gate {
 public:
  Gate() = default;

  /// Throws Error.
  explicit Gate(cl_context context);

  Gate(Gate&&) noexcept = default;
  Gate& operator=(Gate other) noexcept;
  ~Gate() { open(); }

  /// Enqueues the barrier. Throws Error.
  void close(const QueueInfo& queue);

  /// It may race with close(). Later calls do nothing.
  void open();

  const EventHandle& event() const { return event_; }

  /// Completes after the gate has opened. Empty until close().
  const EventHandle& barrier() const { return barrier_; }

 private:
  EventHandle barrier_;
  EventHandle event_;
  bool is_open_ = false;
};

}  // namespace clslice
