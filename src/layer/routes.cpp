#include "layer/routes.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "intake/range_check.hpp"
#include "layer/events.hpp"
#include "layer/exit.hpp"
#include "layer/layer.hpp"
#include "layer/loading.hpp"

namespace clslice::layer {
namespace {

// Enough for the stages of a pipeline. A longer run of short commands is faster in batches.
constexpr unsigned most_short_jobs_in_a_row = 32;

std::atomic<bool> controls_jobs{false};

/// Once the driver has a command, nothing can keep it from running.
bool must_stay_stoppable(const Call& call, QueueRecord& record) {
  if (runtime()->cascades()) {
    const Jobs awaited = jobs_of(call.wait_list);
    const auto may_stop_it = [](const auto& job) { return job->status() != JobStatus::completed; };
    return record.jobs.is_unsettled() || std::any_of(awaited.begin(), awaited.end(), may_stop_it);
  }
  if (!controls_jobs) return false;
  if (record.jobs.is_unsettled()) return record.short_jobs_in_a_row++ < most_short_jobs_in_a_row;
  record.short_jobs_in_a_row = 0;
  return false;
}

/// If the driver has failed the gate test, the caller waits for a held command instead. It could then never set a user
/// event that the command is waiting for.
void check_can_wait(ProgramQueue& queue) {
  if (has_unset_user_events() && !queue.device.has_gates(queue.info))
    throw failure(0,
                  "the program has a user event that it has not set, and on this driver clslice cannot wait for one");
}

/// NVIDIA's driver keeps scanning the commands behind closed gates, under a lock that every slice needs. So an enqueue
/// sleeps while its queue has too many, as it would if the driver's queue were full. It does not if the gates may well
/// need this thread: to set a user event, or because it is the dispatch thread.
void wait_at_gate_limit(QueueRecord& record) {
  while (record.queue.is_at_gate_limit() && !has_unset_user_events() && !runtime()->is_stepping()) {
    const Waiting waiting;
    flush_before_sleep(record);
    record.queue.wait_for_a_gate();
  }
}

void add_hold_in_front(QueueHolds& holds, ProgramQueue& queue) {
  if (std::shared_ptr<QueueHold> hold = queue.hold_in_front()) holds.push_back(std::move(hold));
}

/// For a held command that had no gate, once it has ended.
cl_int give_marker(const Call& call, const QueueInfo& queue, EventHandle& event) {
  const Call marking{call.queue, {}, nullptr, Blocking::no, [&] {
                       event = enqueue_marker(queue, {});
                       return CL_SUCCESS;
                     }};
  return pass_through(marking);
}

cl_int status_of_ended(const ProgramQueue::Held& held, QueueRecord& record) {
  const cl_int earlier = after_blocking(record, std::nullopt);
  if (const std::optional<Error> error = held.job->error()) return status_of(*error);
  const bool is_unfinished = held.hold->has_failed() || held.job->status() == JobStatus::cancelled;
  return earlier == CL_SUCCESS && is_unfinished ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : earlier;
}

}  // namespace

bool is_left_to_driver(const QueueRecord& record) { return record.is_exempt || is_only_watching(); }

void expect_job_control() { controls_jobs = true; }

// A driver whose flush blocks has no gates, and must not be called while slices run.
void flush_before_sleep(const QueueRecord& record) {
  if (!record.queue.device.setup.profile.flush_blocks) driver().clFlush(record.queue.info.id);
}

cl_int after_blocking(QueueRecord& record, std::optional<Count> mark) {
  record.queue.drained(mark);
  record.jobs.acknowledge();
  HoldGroup& group = *record.queue.hold_group;
  group.passes_on_failure = false;
  return group.has_unreported_failure.exchange(false) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int pass_through(const Call& call) noexcept try {
  const std::shared_ptr<QueueRecord> record = Queues::get().find(call.queue);
  const bool blocks = call.blocking != Blocking::no;
  QueueHolds holds = blocks || call.event != nullptr ? holds_of(call.wait_list) : QueueHolds{};
  if (record && (blocks || call.event != nullptr)) add_hold_in_front(holds, record->queue);

  std::optional<Waiting> waiting;
  if (blocks) {
    waiting.emplace();
    if (record && !holds.empty()) flush_before_sleep(*record);
    for (const auto& hold : holds) hold->wait();
  }
  const OtherCommand command(record, sleep_on);
  const bool drains = record && call.blocking == Blocking::until_done && !record->queue.info.is_out_of_order;
  const std::optional<Count> mark = drains ? record->queue.mark(1) : std::nullopt;
  cl_int status = call.forward();
  if (status != CL_SUCCESS) return status;

  if (blocks && record) status = after_blocking(*record, mark);
  if (blocks && status == CL_SUCCESS && take_failure(holds)) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (call.event == nullptr) return status;
  if (status == CL_SUCCESS) {
    note_event(*call.event, {std::move(holds)});
  } else {
    driver().clReleaseEvent(std::exchange(*call.event, nullptr));
  }
  return status;
} catch (const Error& error) {
  return status_of(error);
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

std::optional<cl_int> send_if_short(const Call& call, QueueRecord& record, const std::string& name,
                                    std::optional<Duration> cost, Time now) {
  ProgramQueue& queue = record.queue;
  if (!cost || !queue.is_short(*cost)) {
    record.short_jobs_in_a_row = 0;
    return std::nullopt;
  }
  if (must_stay_stoppable(call, record)) return std::nullopt;

  std::optional<cl_int> status;
  if (call.blocking != Blocking::no) {
    if (queue.try_bypass(*cost, now)) status = pass_through(call);  // Nothing can pile up behind it.
  } else {
    wait_at_gate_limit(record);
    QueueHolds holds = call.event != nullptr ? holds_of(call.wait_list) : QueueHolds{};
    status = queue.send(*cost, call.wait_list, call.event != nullptr, now, [&] {
      if (call.event != nullptr) add_hold_in_front(holds, queue);
      return call.forward();
    });
    if (status == CL_SUCCESS && call.event != nullptr) note_event(*call.event, {std::move(holds)});
  }
  if (status == CL_SUCCESS) queue.device.setup.tell(&Observer::sent_directly, name, *cost);
  return status;
}

cl_int hold_in_place(const Call& call, cl_command_type type, QueueRecord& record, std::unique_ptr<Request> request,
                     const Geometry& geometry) {
  using Event = ProgramQueue::Holding::Event;
  ProgramQueue& queue = record.queue;
  check_wait_list(call.wait_list, queue.info.context);
  check_can_wait(queue);
  wait_at_gate_limit(record);
  EventRecord noted{QueueHolds(1), nullptr, type};
  const Event wanted = call.event != nullptr ? Event::barrier : Event::none;
  ProgramQueue::Holding holding{call.wait_list, wanted, true, holds_of(call.wait_list), {}, &record.jobs};
  holding.cascades = runtime()->cascades();
  if (holding.cascades) holding.awaited = jobs_of(call.wait_list);
  ProgramQueue::Held held = queue.hold(std::move(request), geometry, std::move(holding));

  // Nothing may throw from here on, or the command would be given to the driver too, and run twice.
  const bool blocks = call.blocking != Blocking::no;
  if (blocks) flush_before_sleep(record);
  if (blocks || held.must_wait) sleep_on(*held.hold);
  cl_int status = blocks ? status_of_ended(held, record) : CL_SUCCESS;
  if (call.event == nullptr || status != CL_SUCCESS) return status;

  if (!held.barrier) status = give_marker(call, queue.info, held.barrier);
  if (status != CL_SUCCESS) return status;
  cl_event event = *call.event = held.barrier.release();
  noted.holds[0] = std::move(held.hold);
  noted.job = std::move(held.job);
  note_event(event, std::move(noted));
  return CL_SUCCESS;
}

}  // namespace clslice::layer
