#include "driver/gate.hpp"

#include "driver/commands.hpp"
#include "driver/device_info.hpp"
#include "driver/insist.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

/// Enqueues a command that does nothing but wait, and holds up later commands if `is_barrier`.
/// The event is always asked for: PoCL aborts when a failure reaches a command that has none.
EventHandle enqueue_wait(const QueueInfo& queue, EventList list, bool is_barrier) {
  EventHandle event;
  if (queue.is_out_of_order) {
    // A marker would wait for every earlier command if its list is empty, and on PoCL whatever its list. A tiny
    // transfer waits for exactly what a kernel in its place would wait for.
    static const cl_uint word = 0;
    const MemoryHandle scratch = MemoryHandle::create("creating a buffer", driver().clCreateBuffer, queue.context,
                                                      cl_mem_flags{CL_MEM_READ_WRITE}, sizeof word, nullptr);
    check(driver().clEnqueueWriteBuffer(queue.id, scratch.get(), CL_FALSE, 0, sizeof word, &word, list.size,
                                        list.events, event.out()),
          "enqueueing a wait for events");
  } else if (queue.has_wait_list_calls) {
    const auto enqueue = is_barrier ? driver().clEnqueueBarrierWithWaitList : driver().clEnqueueMarkerWithWaitList;
    check(enqueue(queue.id, list.size, list.events, event.out()), "enqueueing a wait for events");
  } else {
    if (list.size != 0) check(driver().clEnqueueWaitForEvents(queue.id, list.size, list.events), "enqueueing a wait");
    check(driver().clEnqueueMarker(queue.id, event.out()), "enqueueing a marker");
  }
  return event;
}

}  // namespace

QueueInfo describe_queue(cl_command_queue queue) {
  const auto get = driver().clGetCommandQueueInfo;
  const auto properties = query<cl_command_queue_properties>(get, queue, CL_QUEUE_PROPERTIES);
  auto* const device = query<cl_device_id>(get, queue, CL_QUEUE_DEVICE);
  return {queue, query<cl_context>(get, queue, CL_QUEUE_CONTEXT), device,
          (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, version_of(device) >= 12};
}

EventHandle enqueue_marker(const QueueInfo& queue, EventList wait_list) {
  EventHandle marker = enqueue_wait(queue, wait_list, false);
  // Flush before any barrier is enqueued, because rusticl completes all the commands of one flush together.
  check(driver().clFlush(queue.id), "flushing the queue");
  // On ROCm, the first query of an event takes its queue's lock, which a blocking read holds while it waits behind a
  // gate. Making that query here means that it cannot block the dispatch thread, which has to open that gate.
  execution_status(marker.get());
  return marker;
}

Gate::Gate(cl_context context)
    : event_(EventHandle::create("creating a user event", driver().clCreateUserEvent, context)) {}

Gate& Gate::operator=(Gate other) noexcept {
  std::swap(event_, other.event_);
  std::swap(barrier_, other.barrier_);
  std::swap(is_open_, other.is_open_);
  return *this;
}

// Always with CL_COMPLETE: on a failed user event PoCL aborts, and rusticl runs the next command anyway.
void Gate::open() {
  if (event_ && !std::exchange(is_open_, true)) insist(driver().clSetUserEventStatus, event_.get(), CL_COMPLETE);
}

void Gate::close(const QueueInfo& queue) {
  cl_event event = event_.get();
  barrier_ = enqueue_wait(queue, {1, &event}, true);
}

}  // namespace clslice
