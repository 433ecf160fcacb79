#include "driver/queue_hold.hpp"

#include "driver/insist.hpp"
#include "driver/query.hpp"

namespace clslice {
namespace {

/// Enqueues a command that does nothing but wait, and holds up later commands if `is_barrier`.
/// The event is always asked for: PoCL aborts when a failure reaches a command that has none.
EventHandle enqueue_wait(const QueueInfo& queue, EventList list, QueueHold::Method method, bool is_barrier) {
  EventHandle event;
  if (queue.is_out_of_order) {
    // A marker would wait for every earlier command if its list is empty, and on PoCL whatever its list. A transfer
    // waits for just what a kernel in its place would.
    static const cl_uint word = 0;
    const MemoryHandle scratch = MemoryHandle::create("creating a buffer", driver().clCreateBuffer, queue.context,
                                                      cl_mem_flags{CL_MEM_READ_WRITE}, sizeof word, nullptr);
    check(driver().clEnqueueWriteBuffer(queue.id, scratch.get(), CL_FALSE, 0, sizeof word, &word, list.size,
                                        list.events, event.out()),
          "enqueueing a wait for events");
  } else if (method.has_wait_list_calls) {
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
  return {queue, query<cl_context>(get, queue, CL_QUEUE_CONTEXT), query<cl_device_id>(get, queue, CL_QUEUE_DEVICE),
          (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0};
}

// Delegating makes the destructor open the gate if a later step throws.
QueueHold::QueueHold(const QueueInfo& queue, EventList wait_list, Method method) : QueueHold() {
  gate_ = EventHandle::create("creating a user event", driver().clCreateUserEvent, queue.context);
  if (method.marks) {
    marker_ = enqueue_wait(queue, wait_list, method, false);
    // Before the barrier: rusticl completes the commands of one flush together.
    if (method.flushes) check(driver().clFlush(queue.id), "flushing the queue");
  }
  cl_event gate = gate_.get();
  barrier_ = enqueue_wait(queue, {1, &gate}, method, true);
}

void QueueHold::open() {
  if (const EventHandle gate = std::move(gate_)) insist(driver().clSetUserEventStatus, gate.get(), CL_COMPLETE);
}

}  // namespace clslice
