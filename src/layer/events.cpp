#include "layer/events.hpp"

#include <algorithm>

#include "driver/query.hpp"
#include "layer/answer.hpp"
#include "layer/exit.hpp"

namespace clslice::layer {
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

cl_int launch_status(const JobState& job, cl_int barrier_status) {
  if (barrier_status > CL_COMPLETE)
    return job.status() == JobStatus::queued ? std::max(barrier_status, CL_SUBMITTED) : CL_RUNNING;
  if (barrier_status < CL_COMPLETE || job.status() != JobStatus::failed) return barrier_status;
  const cl_int code = job.error()->code();
  return code < 0 ? code : CL_OUT_OF_RESOURCES;
}

cl_int get_event_info(cl_event event, cl_event_info query, std::size_t capacity, void* value, std::size_t* size) {
  const Waiting waiting;
  const bool is_ours = query == CL_EVENT_COMMAND_TYPE || query == CL_EVENT_COMMAND_EXECUTION_STATUS;
  const std::shared_ptr<EventRecord> record = is_ours ? Events::get().find(event) : nullptr;
  if (!record) return driver().clGetEventInfo(event, query, capacity, value, size);
  const Answer answer{capacity, value, size};
  return query == CL_EVENT_COMMAND_TYPE ? answer.give(record->type)
                                        : answer.give(launch_status(*record->job, execution_status(event)));
}

cl_int get_profiling_info(cl_event event, cl_profiling_info query, std::size_t capacity, void* value,
                          std::size_t* size) {
  // The barrier knows whether the queue profiles, and whether the query is good.
  const cl_int status = driver().clGetEventProfilingInfo(event, query, capacity, value, size);
  const std::shared_ptr<EventRecord> record = status == CL_SUCCESS ? Events::get().find(event) : nullptr;
  if (!record) return status;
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

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const Waiting waiting;
  const cl_int status = driver().clWaitForEvents(count, events);
  if (status != CL_SUCCESS) return status;
  const bool has_failure = std::any_of(events, events + count, [](cl_event event) {
    const std::shared_ptr<EventRecord> record = Events::get().find(event);
    return record && record->job->status() == JobStatus::failed;
  });
  return has_failure ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

/// Holds a reference to the record, as the driver does to the event, so that the callback can still ask about it.
struct PendingCallback {
  std::shared_ptr<JobState> job;
  EventCallback callback;
  void* data;

  static void CL_CALLBACK call(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<PendingCallback> pending(static_cast<PendingCallback*>(self));
    pending->callback(event, status <= CL_COMPLETE ? launch_status(*pending->job, status) : status, pending->data);
    Events::get().release(event);
  }
};

cl_int set_event_callback(cl_event event, cl_int when, EventCallback callback, void* data) {
  const std::shared_ptr<EventRecord> record = callback != nullptr ? Events::get().find(event) : nullptr;
  if (!record) return driver().clSetEventCallback(event, when, callback, data);

  auto* pending = new (std::nothrow) PendingCallback{record->job, callback, data};
  if (pending == nullptr) return CL_OUT_OF_HOST_MEMORY;
  Events::get().retain(event);
  const cl_int status = driver().clSetEventCallback(event, when, PendingCallback::call, pending);
  if (status != CL_SUCCESS) {
    Events::get().release(event);
    delete pending;
  }
  return status;
}

}  // namespace

void hook_events(DriverTable& table) {
  Events::hook_counting<&DriverTable::clRetainEvent, &DriverTable::clReleaseEvent>(table);
  hook(table.clGetEventInfo, get_event_info);
  hook(table.clGetEventProfilingInfo, get_profiling_info);
  hook(table.clWaitForEvents, wait_for_events);
  hook(table.clSetEventCallback, set_event_callback);
}

}  // namespace clslice::layer
