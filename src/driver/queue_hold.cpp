#include "driver/queue_hold.hpp"

#include "driver/query.hpp"

namespace clslice {
namespace {

EventHandle make_user_event(cl_context context) {
  return EventHandle::create("creating a user event", driver().clCreateUserEvent, context);
}

/// Enqueues a command that does nothing but wait, and holds up later commands if `is_barrier`.
/// The event is always asked for: PoCL aborts when a failure reaches a command that has none.
EventHandle enqueue_wait(cl_command_queue queue, EventList list, QueueHold::Method method, bool is_barrier) {
  EventHandle event;
  if (method.has_wait_list_calls) {
    const auto enqueue = is_barrier ? driver().clEnqueueBarrierWithWaitList : driver().clEnqueueMarkerWithWaitList;
    check(enqueue(queue, list.size, list.events, event.out()), "enqueueing a wait for events");
  } else {
    if (list.size != 0) check(driver().clEnqueueWaitForEvents(queue, list.size, list.events), "enqueueing a wait");
    check(driver().clEnqueueMarker(queue, event.out()), "enqueueing a marker");
  }
  return event;
}

EventHandle enqueue_marker(const QueueInfo& queue, EventList wait_list, QueueHold::Method method) {
  // A marker with an empty list would wait for every earlier command, which on this queue a kernel would not.
  EventHandle nothing;
  if (queue.is_out_of_order && wait_list.size == 0) {
    nothing = make_user_event(queue.context);
    check(driver().clSetUserEventStatus(nothing.get(), CL_COMPLETE), "completing a user event");
  }
  cl_event stand_in = nothing.get();
  EventHandle marker = enqueue_wait(queue.id, nothing ? EventList{1, &stand_in} : wait_list, method, false);

  // Before the barrier: rusticl completes the commands of one flush together.
  if (method.flushes) check(driver().clFlush(queue.id), "flushing the queue");
  return marker;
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
  gate_ = make_user_event(queue.context);
  if (method.marks) marker_ = enqueue_marker(queue, wait_list, method);
  cl_event gate = gate_.get();
  barrier_ = enqueue_wait(queue.id, {1, &gate}, method, !queue.is_out_of_order);
}

void QueueHold::open() {
  if (const EventHandle gate = std::move(gate_)) driver().clSetUserEventStatus(gate.get(), CL_COMPLETE);
}

}  // namespace clslice
