#include "layer/events.hpp"

#include <algorithm>

#include "driver/query.hpp"
#include "layer/answer.hpp"
#include "layer/exit.hpp"
#include "layer/layer.hpp"
#include "layer/routes.hpp"

namespace clslice::layer {
namespace {

using Events = Registry<cl_event, EventRecord>;
using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

// A chain of commands that each add a dependency would otherwise take quadratic time. The failure of an older command
// is still reported by the next blocking call on its queue.
constexpr std::size_t most_holds_per_event = 64;

std::atomic<std::size_t> unset_user_events{0};

bool has_failure(const QueueHolds& holds) {
  return std::any_of(holds.begin(), holds.end(), [](const auto& hold) { return hold->has_failed(); });
}

/// The barrier behind such a command is about to complete, but may lag behind a later event.
bool has_completed(const EventRecord& record) {
  return record.job && record.holds[0]->is_released() && record.job->status() == JobStatus::completed;
}

cl_int status_for_program(const EventRecord& record, cl_int status) {
  if (status > CL_COMPLETE && has_completed(record)) status = CL_COMPLETE;
  if (status > CL_COMPLETE && record.job)
    return record.job->status() == JobStatus::queued ? std::max(status, CL_SUBMITTED) : CL_RUNNING;
  if (status != CL_COMPLETE || !has_failure(record.holds)) return status;
  const std::optional<Error> error = record.job ? record.job->error() : std::nullopt;
  return error ? status_of(*error) : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_int get_event_info(cl_event event, cl_event_info query, std::size_t capacity, void* value, std::size_t* size) {
  const Answer answer{capacity, value, size};
  if (query == CL_EVENT_COMMAND_EXECUTION_STATUS) {
    const Waiting waiting;
    if (const auto record = Events::get().find(event))
      return answer.give(status_for_program(*record, execution_status(event)));
  } else if (query == CL_EVENT_COMMAND_TYPE) {
    if (const auto record = Events::get().find(event); record && record->job) return answer.give(record->type);
  }
  return driver().clGetEventInfo(event, query, capacity, value, size);
}

cl_int get_profiling_info(cl_event event, cl_profiling_info query, std::size_t capacity, void* value,
                          std::size_t* size) {
  const std::shared_ptr<EventRecord> record = Events::get().find(event);
  if (record && has_completed(*record) && execution_status(event) > CL_COMPLETE) driver().clWaitForEvents(1, &event);
  // Ask the barrier's event first, since the driver knows whether the queue has profiling, and whether the query is
  // valid.
  const cl_int status = driver().clGetEventProfilingInfo(event, query, capacity, value, size);
  if (status != CL_SUCCESS || !record || !record->job) return status;
  if (record->job->status() == JobStatus::failed) return CL_PROFILING_INFO_NOT_AVAILABLE;

  const auto barrier = [&](cl_profiling_info which) {
    return try_query<cl_ulong>(driver().clGetEventProfilingInfo, event, which).value_or(0);
  };
  DeviceTimes span{0, 0, barrier(CL_PROFILING_COMMAND_END)};
  if (const std::optional<DeviceTimes> timed = record->job->span()) {
    span = *timed;
  } else {
    const std::chrono::duration<double, std::nano> busy = record->job->statistics().device_time;
    span.start = span.end - std::min(span.end, static_cast<cl_ulong>(busy.count()));
  }
  const bool is_before_start = query == CL_PROFILING_COMMAND_QUEUED || query == CL_PROFILING_COMMAND_SUBMIT;
  return Answer{capacity, value, size}.give(is_before_start                       ? std::min(barrier(query), span.start)
                                            : query == CL_PROFILING_COMMAND_START ? span.start
                                                                                  : span.end);
}

void flush_queues_of(EventList events) {
  cl_command_queue flushed = nullptr;
  for (cl_event event : events) {
    auto* const queue =
        try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value_or(nullptr);
    if (std::exchange(flushed, queue) == queue) continue;
    if (const auto record = Queues::get().find(queue)) flush_before_sleep(*record);
  }
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const Waiting waiting;
  const EventList list{count, events};
  const auto for_each_record = [&](const auto& visit) {
    for (cl_event event : list) {
      if (const auto record = Events::get().find(event)) visit(*record);
    }
  };
  bool is_flushed = false;
  for_each_record([&](const EventRecord& record) {
    for (const auto& hold : record.holds) {
      if (!hold->is_released() && !std::exchange(is_flushed, true)) flush_queues_of(list);
      hold->wait();
    }
  });
  cl_int status = driver().clWaitForEvents(count, events);
  if (status != CL_SUCCESS) return status;
  for_each_record([&](const EventRecord& record) {
    if (take_failure(record.holds)) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (record.job) record.job->acknowledge();
  });
  return status;
}

/// Holds a reference to the record, as the driver does to the event, so that the callback can still ask about it.
struct PendingCallback {
  std::shared_ptr<EventRecord> record;
  EventCallback callback;
  void* data;

  static void CL_CALLBACK call(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<PendingCallback> pending(static_cast<PendingCallback*>(self));
    pending->callback(event, status <= CL_COMPLETE ? status_for_program(*pending->record, status) : status,
                      pending->data);
    Events::get().release(event);
  }
};

cl_int set_event_callback(cl_event event, cl_int when, EventCallback callback, void* data) {
  expect_unseen_waits();
  const std::shared_ptr<EventRecord> record = callback != nullptr ? Events::get().find(event) : nullptr;
  if (!record) return driver().clSetEventCallback(event, when, callback, data);

  auto* pending = new (std::nothrow) PendingCallback{record, callback, data};
  if (pending == nullptr) return CL_OUT_OF_HOST_MEMORY;
  Events::get().retain(event);
  const cl_int status = driver().clSetEventCallback(event, when, PendingCallback::call, pending);
  if (status != CL_SUCCESS) {
    Events::get().release(event);
    delete pending;
  }
  return status;
}

/// A user event of the program's that it has not set. It counts until it is set, or can no longer be.
struct UnsetUserEvent {
  UnsetUserEvent() { ++unset_user_events; }
  ~UnsetUserEvent() { set(); }
  UnsetUserEvent(const UnsetUserEvent&) = delete;
  UnsetUserEvent& operator=(const UnsetUserEvent&) = delete;

  void set() {
    if (!is_set.exchange(true)) --unset_user_events;
  }

  std::atomic<bool> is_set{false};
};

using UserEvents = Registry<cl_event, UnsetUserEvent>;

cl_event create_user_event(cl_context context, cl_int* status) {
  cl_event event = driver().clCreateUserEvent(context, status);
  if (event != nullptr) quietly([&] { UserEvents::get().add(event, std::make_shared<UnsetUserEvent>()); });
  return event;
}

cl_int set_user_event(cl_event event, cl_int execution_status) {
  const std::shared_ptr<UnsetUserEvent> record = UserEvents::get().find(event);
  const cl_int status = driver().clSetUserEventStatus(event, execution_status);
  if (record && status == CL_SUCCESS) record->set();
  return status;
}

cl_int retain_event(cl_event event) {
  Events::get().retain(event);
  UserEvents::get().retain(event);
  return driver().clRetainEvent(event);
}

// Remove the records first, since the driver may then reuse the address for another thread.
cl_int release_event(cl_event event) {
  Events::get().release(event);
  UserEvents::get().release(event);
  return driver().clReleaseEvent(event);
}

}  // namespace

void note_event(cl_event event, EventRecord record) noexcept {
  if (!record.holds.empty())
    quietly([&] { Events::get().add(event, std::make_shared<EventRecord>(std::move(record))); });
}

std::shared_ptr<EventRecord> event_record(cl_event event) { return Events::get().find(event); }

cl_int event_status(cl_event event) {
  const std::shared_ptr<EventRecord> record = Events::get().find(event);
  return record ? status_for_program(*record, execution_status(event)) : execution_status(event);
}

bool wait_for_event(cl_event event, Deadline deadline) {
  const std::shared_ptr<EventRecord> record = Events::get().find(event);
  if (record && record->job) {
    if (!record->job->has_ended()) flush_queues_of({1, &event});
    return record->job->wait_until(deadline);
  }
  const auto queue = Queues::get().find(
      try_query<cl_command_queue>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value_or(nullptr));
  // A driver with no thread of its own runs a command only when it is waited for.
  if (!deadline || (queue && queue->queue.device.setup.profile.flush_blocks)) {
    wait_for_events(1, &event);
    return true;
  }

  // OpenCL has no wait with a time-out.
  if (queue) flush_before_sleep(*queue);
  constexpr std::chrono::microseconds longest_pause{1000};
  for (std::chrono::microseconds pause{20}; execution_status(event) > CL_COMPLETE;
       pause = std::min(2 * pause, longest_pause)) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= *deadline) return false;
    std::this_thread::sleep_until(std::min<std::chrono::steady_clock::time_point>(now + pause, *deadline));
  }
  return true;
}

Jobs jobs_of(EventList events) {
  Jobs jobs;
  for (cl_event event : events) {
    if (const auto record = Events::get().find(event); record && record->job) jobs.push_back(record->job);
  }
  return jobs;
}

QueueHolds holds_of(EventList events) {
  QueueHolds holds;
  for (cl_event event : events) {
    const std::shared_ptr<EventRecord> record = Events::get().find(event);
    if (!record) continue;
    for (const auto& hold : record->holds) {
      const bool has_ended_well = hold->is_released() && !hold->has_failed();
      if (has_ended_well || std::find(holds.begin(), holds.end(), hold) != holds.end()) continue;
      if (holds.size() == most_holds_per_event) holds.erase(holds.begin());
      holds.push_back(hold);
    }
  }
  return holds;
}

bool take_failure(const QueueHolds& holds) {
  for (const auto& hold : holds) {
    if (hold->has_failed()) hold->acknowledge();
  }
  return has_failure(holds);
}

bool has_unset_user_events() { return unset_user_events != 0; }

void hook_events(DriverTable& table) {
  hook(table.clRetainEvent, retain_event);
  hook(table.clReleaseEvent, release_event);
  hook(table.clCreateUserEvent, create_user_event);
  hook(table.clSetUserEventStatus, set_user_event);
  hook(table.clGetEventInfo, get_event_info);
  hook(table.clGetEventProfilingInfo, get_profiling_info);
  hook(table.clWaitForEvents, wait_for_events);
  hook(table.clSetEventCallback, set_event_callback);
}

}  // namespace clslice::layer
