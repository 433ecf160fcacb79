#pragma once

#include "driver/handle.hpp"

namespace clslice {

/// What clslice needs to know of a program's queue. It owns nothing.
struct QueueInfo {
  cl_command_queue id = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool is_out_of_order = false;
};

QueueInfo describe_queue(cl_command_queue queue);

struct EventList {
  cl_uint size = 0;
  const cl_event* events = nullptr;
};

/// A place kept in a program's queue: a marker, then a barrier on a user event, the gate. The marker completes when
/// a command in that place could start, and what depends on the place waits until the gate is opened.
class QueueHold {
 public:
  struct Method {
    bool has_wait_list_calls = true;  ///< OpenCL 1.2's. PoCL and rusticl lack the 1.1 calls that they replaced.
    bool flushes = true;              ///< Off where a flush would block behind an earlier gate.
    bool marks = true;                ///< Off for a caller that knows by itself when the place is reached.
  };

  /// Throws Error, with the queue left free.
  QueueHold(const QueueInfo& queue, EventList wait_list, Method method);

  QueueHold(QueueHold&&) noexcept = default;
  QueueHold& operator=(QueueHold&&) = delete;
  ~QueueHold() { open(); }

  cl_event marker() const { return marker_.get(); }

  /// Completes after the gate has opened.
  const EventHandle& barrier() const { return barrier_; }

  /// Null once opened.
  const EventHandle& gate() const { return gate_; }

  /// Always with CL_COMPLETE: on a failed user event PoCL aborts, and rusticl runs the next command anyway.
  void open();

 private:
  QueueHold() = default;

  EventHandle marker_;
  EventHandle barrier_;
  EventHandle gate_;
};

}  // namespace clslice
