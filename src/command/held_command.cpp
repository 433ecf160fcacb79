#include "command/held_command.hpp"

#include <algorithm>

#include "command/long_slices.hpp"
#include "command/slice_failure.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/insist.hpp"

namespace clslice {
namespace {

std::string past_limit(Duration limit) { return fmt::format("it ran past its time limit of {}", to_text(limit)); }

}  // namespace

template <class Action>
void HeldCommand::attempt(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail(error);
  } catch (const std::exception& error) {
    fail(failure(CL_OUT_OF_HOST_MEMORY, "{}", error.what()));
  }
}

Readiness HeldCommand::poll(const Constraints& constraints) {
  Readiness readiness = Readiness::dormant;
  if (state_ != State::ended) attempt([&] { readiness = advance(constraints); });
  end_if_over();
  return state_ == State::ended ? Readiness::done : readiness;
}

Readiness HeldCommand::advance(const Constraints& constraints) {
  if (place_.before && place_.before->state_ == State::ended) place_.before = nullptr;
  if (state_ == State::queued) {
    if (const Readiness readiness = reach_place(); readiness != Readiness::ready) return readiness;
    state_ = State::preparing;
  }
  collect(constraints);
  if (state_ == State::draining && work_ != nullptr && work_->is_all_submitted() && !slices_.empty())
    return Readiness::done;

  const auto idle = [&] { return awaited_event() != nullptr ? Readiness::waiting : Readiness::dormant; };
  if (state_ == State::draining || job_->is_paused() || job_->is_cancelled()) return idle();
  if (state_ == State::running && slices_.empty() && work_->try_finish()) {
    state_ = State::draining;
    if (!request_->has_more_work()) return idle();
    prepare_again();
  }
  if (state_ == State::preparing) {
    work_ = request_->prepare(*job_, constraints, place_.before != nullptr);
    if (work_ == nullptr) return idle();
    if (work_->try_finish()) state_ = State::draining;
  }
  if (state_ == State::draining || !work_->has_slice(slices_.size())) return idle();
  if (const auto limit = job_->exceeded_limit()) throw failure(0, "{}", past_limit(*limit));
  return Readiness::ready;
}

void HeldCommand::prepare_again() {
  state_ = State::preparing;
  work_ = nullptr;
  slices_of_work_ = 0;
}

Readiness HeldCommand::reach_place() {
  if (place_.before && (job_->is_dependent() || !place_.before->can_be_followed())) return Readiness::dormant;
  cl_int status = place_.marker ? execution_status(place_.marker.get()) : CL_COMPLETE;
  const JobState::Stop stop = status == CL_COMPLETE && job_->is_dependent() ? job_->stop() : JobState::Stop::none;
  if (stop == JobState::Stop::failure)
    throw failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a job that it depends on has failed");
  if (stop == JobState::Stop::cancellation) job_->cancel();
  if (status == CL_COMPLETE && place_.hold && place_.hold->has_skipped_cause())
    status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (status >= CL_COMPLETE) return status == CL_COMPLETE ? Readiness::ready : Readiness::waiting;
  job_->keep_failed_marker(place_.marker);
  throw failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command that it waited for failed with {}",
                status_name(status));
}

// Its remaining slices are then all in one queue, where the next command can be queued behind them.
bool HeldCommand::can_be_followed() const { return !failure_ && slices_.size() == 1 && slices_[0].plan.is_predictable; }

Time HeldCommand::announce_wait(Time now) {
  constexpr Duration silent_wait = std::chrono::seconds(2);
  if (state_ != State::preparing || job_->is_paused() || !request_->is_waiting_for_build())
    return waits_for_build_since_ = never;
  waits_for_build_since_ = std::min(waits_for_build_since_, now);
  if (now < waits_for_build_since_ + silent_wait) return waits_for_build_since_ + silent_wait;
  request_->subject().warnings.warn_once(
      Warning::waits_for_build,
      fmt::format("has waited {} for clslice to read its program and build it for slicing. It starts when that is done",
                  to_text(silent_wait)));
  return never;
}

cl_event HeldCommand::awaited_event() const {
  if (state_ == State::queued) return place_.marker.get();
  if (slices_.empty()) return state_ == State::preparing ? request_->awaited_event() : nullptr;
  return slices_[0].outcome ? slices_[0].read.get() : nullptr;
}

Duration HeldCommand::next_time(const Constraints& constraints) const {
  return work_->expected_time(work_->plan(constraints));
}

Duration HeldCommand::expected_time(const Submission& submission) const {
  const auto is_it = [&](const Uncollected& slice) { return slice.event == submission.event.get(); };
  const auto slice = std::find_if(slices_.begin(), slices_.end(), is_it);
  return slice != slices_.end() ? work_->expected_time(slice->plan) : Duration{};
}

std::shared_ptr<SliceQueue> HeldCommand::queue_for(const PlannedSlice& slice) const {
  using Overlap = PlannedSlice::Overlap;
  SliceQueues& queues = request_->subject().queues;
  if (place_.before && !place_.before->slices_.empty()) return place_.before->slices_.back().queue;
  if (slices_.empty()) return queues.get(false);
  // Groups that wait for lower-numbered ones must not occupy the device before those have started. By now, the groups
  // of a long slice have.
  const bool has_head_start =
      slices_.size() == 1 && device_.profile.gives_head_start(work_->expected_time(slices_[0].plan));
  const bool may_overlap =
      slice.overlap == Overlap::freely || (slice.overlap == Overlap::after_head_start && has_head_start);
  return may_overlap && device_.profile.overlap ? queues.get(true) : slices_.back().queue;
}

std::optional<Submission> HeldCommand::submit(const Constraints& constraints) {
  std::optional<Submission> submission;
  attempt([&] { enqueue(constraints, submission); });
  return submission;
}

// Sets `submission` as soon as the driver has the slice, so that whatever fails later, it is still waited for.
void HeldCommand::enqueue(const Constraints& constraints, std::optional<Submission>& submission) {
  const Request::Subject subject = request_->subject();
  PlannedSlice plan = work_->plan(constraints);
  plan.index = slices_of_work_;
  std::shared_ptr<SliceQueue> queue = queue_for(plan);
  slices_.reserve(slices_.size() + 1);

  if (!job_->try_start_slice(plan.new_groups)) return;
  EventHandle event;
  cl_int status = CL_SUCCESS;
  attempt([&] { status = work_->enqueue(queue->handle, plan, event); });
  if (!event) {
    job_->undo_start(plan.new_groups);
    const bool may_start_over = state_ == State::preparing || (state_ == State::running && work_->has_done_nothing());
    if (may_start_over && request_->fall_back(status)) prepare_again();
    if (failure_ || work_ == nullptr) return;
    throw failure(status, "enqueueing a slice failed with {}", status_name(status));
  }

  ++slices_of_work_;
  const bool is_first = !std::exchange(has_submitted_, true);
  if (!failure_) state_ = work_->is_all_submitted() ? State::draining : State::running;
  Uncollected& slice = slices_.emplace_back(Uncollected{plan, std::move(queue), event.get()});
  Submission& sent = submission.emplace(Submission{subject.kind, subject.name, std::move(event)});
  sent.slice = plan.size;
  sent.first_group = plan.first;
  sent.total_groups = plan.total;
  sent.bytes = plan.bytes;
  sent.route = plan.route;
  sent.earlier_time = plan.earlier_time;
  sent.is_first = is_first;
  sent.is_whole = plan.is_whole;
  sent.is_awaited = plan.is_awaited;

  // Each slice is flushed separately, since drivers merge commands that are flushed together.
  sent.flush_status = insist(driver().clFlush, slice.queue->handle.get());
  slice.is_void = true;
  if (sent.flush_status != CL_SUCCESS) subject.queues.discard();
  check(sent.flush_status, "flushing a slice");
  slice.read = work_->read_back(slice.queue->handle, plan);
  slice.is_void = false;

  slice.may_be_compiling = work_->is_first_run(plan);
  for (Uncollected& earlier : slices_)
    earlier.is_beside_compile |= slice.may_be_compiling && !earlier.outcome && earlier.queue != slice.queue;
  sent.may_be_compiling =
      std::any_of(slices_.begin(), slices_.end(), [](const Uncollected& one) { return one.may_be_compiling; });
  sent.is_predictable = slice.plan.is_predictable = plan.is_predictable && !sent.may_be_compiling;
}

bool HeldCommand::complete(const Submission& /*submission*/, const Outcome& outcome, const Constraints& constraints) {
  const auto slice = std::find_if(slices_.begin(), slices_.end(), [](const Uncollected& one) { return !one.outcome; });
  slice->outcome = outcome;
  slice->event = nullptr;
  if (slice->is_overdue) --slice->queue->overdue_slices;
  attempt([&] {
    const Request::Subject subject = request_->subject();
    if (const std::optional<Error> error = slice_failure(outcome, device_.profile, subject.warnings)) {
      void_slices_from(static_cast<std::size_t>(slice - slices_.begin()));
      subject.queues.discard();
      fail(*error);
    }
    collect(constraints);
  });
  end_if_over();
  return outcome.time > constraints.budget && must_exceed_budget_;
}

void HeldCommand::collect(const Constraints& constraints) {
  while (!slices_.empty() && slices_[0].outcome) {
    const Uncollected& slice = slices_[0];
    const cl_int status = slice.read && !slice.is_void ? execution_status(slice.read.get()) : CL_COMPLETE;
    if (status > CL_COMPLETE) return;

    std::optional<SliceResult> result;
    if (!slice.is_void) {
      attempt([&] {
        check(status, "reading back a slice's results");
        // A driver that compiles at the first launch inflates the host's time, but not the device's.
        const bool is_timed = (!slice.may_be_compiling || slice.outcome->stamps) && !slice.is_beside_compile;
        result = work_->collect(slice.plan, *slice.outcome, is_timed, constraints);
        tell_if_long(device_, request_->subject(), *work_, {slice.plan, *slice.outcome, *result, is_timed},
                     constraints.budget);
      });
    }
    if (!result) void_slices_from(0);
    job_->record_slice(*slice.outcome, result);
    slices_.erase(slices_.begin());
    must_exceed_budget_ = result && (result->least_time || result->is_indivisible);
  }
}

void HeldCommand::void_slices_from(std::size_t index) {
  for (; index < slices_.size(); ++index) slices_[index].is_void = true;
}

void HeldCommand::make_way() {
  for (Uncollected& slice : slices_) {
    if (!slice.outcome && !std::exchange(slice.is_overdue, true)) ++slice.queue->overdue_slices;
  }
}

void HeldCommand::honour_cancellation(bool is_closing) {
  if (state_ == State::ended) return;
  if (is_closing && job_->is_paused() && !job_->is_cancelled()) job_->cancel();
  end_if_over();
}

// The queue stays held, or the commands behind it would run beside the slice, on the same memory.
bool HeldCommand::is_still_wanted(const Submission& submission, Duration running) {
  if (const auto limit = job_->exceeded_limit(running); limit && !job_->error()) {
    fail(failure(0, "{}, in a slice of {} that is still running", past_limit(*limit),
                 groups_text(submission.first_group, submission.slice.groups)));
    job_->end(error_for_job(), [] {});
  }
  return !failure_ && !job_->is_cancelled();
}

EventHandle HeldCommand::abandon(const std::string& cause) {
  if (state_ == State::ended) return {};
  fail(failure(0, "{}", cause));
  std::optional<Error> error = error_for_job();
  state_ = State::ended;
  device_.tell(&Observer::command_ended, request_->subject().name, job_->statistics(), error);
  EventHandle gate;
  job_->end(std::move(error), [&] {
    if (!place_.hold) return;
    if (slices_.empty()) return place_.hold->release(QueueHold::Ending::failed);
    gate = place_.hold->abandon();
  });
  return gate;
}

void HeldCommand::fail(const Error& cause) {
  if (!failure_) failure_ = std::make_unique<Error>(cause);
  state_ = State::draining;
}

std::optional<Error> HeldCommand::error_for_job() {
  if (!failure_) return std::nullopt;
  std::optional<Error> told = job_->error();
  return told ? told : request_->fail(*failure_, job_->progress());
}

void HeldCommand::end_if_over() {
  if (state_ == State::ended) return;
  if (job_->is_cancelled()) state_ = State::draining;
  // Releasing its hold frees the program's queue, so it must not end before the command in front of it.
  if (state_ != State::draining || !slices_.empty() || (place_.before && place_.before->state_ != State::ended)) return;

  std::optional<Error> error;
  attempt([&] {
    error = error_for_job();
    request_->end();
    device_.tell(&Observer::command_ended, request_->subject().name, job_->statistics(), error);
  });
  if (!error && failure_) error = *failure_;
  state_ = State::ended;

  // Release our references before anyone learns of the end.
  work_ = nullptr;
  request_ = nullptr;
  const Place place = std::exchange(place_, {});
  using Ending = QueueHold::Ending;
  const Ending ending = !error                                                          ? Ending::well
                        : error->code() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? Ending::skipped
                                                                                        : Ending::failed;
  job_->end(std::move(error), [&] {
    if (place.hold) place.hold->release(ending);
  });
}

}  // namespace clslice
