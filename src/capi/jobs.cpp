// The C API: watching and controlling commands by their events.

#include <cmath>

#include "capi/calls.hpp"
#include "core/text.hpp"
#include "driver/query.hpp"
#include "layer/events.hpp"
#include "layer/exit.hpp"
#include "layer/queues.hpp"

namespace clslice::capi {
namespace {

/// One of the program's commands, which may or may not be a job.
class EventView {
 public:
  explicit EventView(cl_event event) : event_(event) {
    required_runtime();
    record_ = layer::event_record(required(event, "the event", CL_INVALID_EVENT));
    if (!record_ && !try_query<cl_command_type>(driver().clGetEventInfo, event, CL_EVENT_COMMAND_TYPE))
      throw bad_input(CL_INVALID_EVENT, "the driver does not know the event");
  }

  /// Null if the command went straight to the driver.
  JobState* job() const { return record_ ? record_->job.get() : nullptr; }

  int32_t state() const {
    const JobStatus own = job() != nullptr ? job()->status() : JobStatus::completed;
    if (own == JobStatus::failed) job()->acknowledge();
    if (own == JobStatus::queued) return CLSLICE_STATE_QUEUED;
    if (own == JobStatus::running) return CLSLICE_STATE_RUNNING;
    if (own == JobStatus::paused) return CLSLICE_STATE_PAUSED;
    if (own == JobStatus::cancelled) return CLSLICE_STATE_CANCELLED;
    if (own == JobStatus::failed) return CLSLICE_STATE_FAILED;
    // A command that ran after one that failed counts as failed, as it does for OpenCL's own calls.
    const cl_int status = layer::event_status(event_);
    if (status > CL_COMPLETE) return status == CL_RUNNING ? CLSLICE_STATE_RUNNING : CLSLICE_STATE_QUEUED;
    return status == CL_COMPLETE ? CLSLICE_STATE_COMPLETED : CLSLICE_STATE_FAILED;
  }

  /// Throws an Error for every outcome but completion.
  void wait(Deadline deadline) const {
    if (!layer::wait_for_event(event_, deadline)) throw failure(CLSLICE_TIMED_OUT, "the command has not ended yet");
    const int32_t ending = state();
    if (ending == CLSLICE_STATE_CANCELLED) {
      const Progress progress = job()->progress();
      throw failure(CLSLICE_CANCELLED, "the job was cancelled with {} of its {} work-groups finished",
                    progress.finished_groups, progress.total_groups);
    }
    if (ending != CLSLICE_STATE_FAILED) return;
    const bool follows_failure = record_ && layer::take_failure(record_->holds);
    if (const std::optional<Error> error = job() != nullptr ? job()->error() : std::nullopt) throw Error(*error);
    const cl_int status = layer::event_status(event_);
    if (follows_failure) throw failure(status, "a job that the command depends on has failed");
    throw failure(status, "the command failed with {}", status_name(status));
  }

 private:
  cl_event event_;
  const layer::Waiting waiting_;
  std::shared_ptr<layer::EventRecord> record_;
};

/// The layer's Waiting must not be made in a forked child.
EventView view_of(cl_event event) {
  check_not_forked();
  return EventView(event);
}

template <class Action>
clslice_status control_job(cl_event event, const Action& action) {
  return guarded([&] {
    const EventView view = view_of(event);
    if (view.job() != nullptr) action(*view.job());
  });
}

}  // namespace

extern "C" {

CLSLICE_C_API clslice_status clslice_get_state(cl_event event, int32_t* state) {
  return guarded([&] { *required(state, "the place for the state") = view_of(event).state(); });
}

CLSLICE_C_API clslice_status clslice_get_progress(cl_event event, clslice_progress* progress, size_t size) {
  return guarded([&] {
    const EventView view = view_of(event);
    const int32_t state = view.state();
    if (view.job() == nullptr)
      return give_struct({state, 0, state == CLSLICE_STATE_COMPLETED ? 1.0 : 0.0, 0, 0, 0}, progress, size);
    const Progress done = view.job()->progress();
    give_struct({state, 1, done.fraction(), done.finished_groups, done.total_groups, done.iterations}, progress, size);
  });
}

CLSLICE_C_API clslice_status clslice_get_statistics(cl_event event, clslice_statistics* statistics, size_t size) {
  return guarded([&] {
    const EventView view = view_of(event);
    Statistics so_far;
    so_far.whole_reason = "it went straight to the driver";
    if (view.job() != nullptr) so_far = view.job()->statistics();
    give_struct(
        {so_far.slices, so_far.device_time.count(), so_far.shortest_slice.count(), so_far.longest_slice.count(),
         so_far.group_latency.count(), so_far.wave_groups, so_far.slice_iterations, so_far.wave_exceeds_budget ? 1 : 0,
         view.job() != nullptr ? 1 : 0, lend(Lent::statistics, so_far.whole_reason)},
        statistics, size);
  });
}

CLSLICE_C_API clslice_status clslice_wait(cl_event event, double timeout_ms) {
  return guarded([&] {
    if (std::isnan(timeout_ms)) throw bad_input("the time-out is not a number; give a negative one for none");
    view_of(event).wait(timeout_ms < 0 ? std::nullopt : deadline_after(Duration(timeout_ms)));
  });
}

CLSLICE_C_API clslice_status clslice_pause(cl_event event) {
  return control_job(event, [](JobState& job) { job.set_paused(true); });
}

CLSLICE_C_API clslice_status clslice_resume(cl_event event) {
  return control_job(event, [](JobState& job) { job.set_paused(false); });
}

CLSLICE_C_API clslice_status clslice_cancel(cl_event event) {
  return control_job(event, [](JobState& job) { job.cancel(); });
}

CLSLICE_C_API clslice_status clslice_set_time_limit(cl_event event, double limit_ms) {
  return control_job(event, [&](JobState& job) { job.set_time_limit(Duration(limit_ms)); });
}

CLSLICE_C_API clslice_status clslice_cancel_queue(cl_command_queue queue) {
  return guarded([&] {
    required_runtime();
    layer::queue_record(required(queue, "the queue", CL_INVALID_COMMAND_QUEUE))->jobs.cancel_all();
  });
}
}

}  // namespace clslice::capi
