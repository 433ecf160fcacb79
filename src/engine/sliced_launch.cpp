#include "engine/sliced_launch.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "driver/commands.hpp"
#include "engine/device.hpp"

namespace clslice {
namespace {

std::string past_limit(Duration limit) { return fmt::format("it ran past its time limit of {}", to_text(limit)); }

std::shared_ptr<Slicer> refused_slicer(cl_int status) {
  return no_slicer(fmt::format("the driver refuses its slices with {}", status_name(status)));
}

}  // namespace

int code_of(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  return error != nullptr ? error->code() : CL_OUT_OF_HOST_MEMORY;
}

SlicedLaunch::SlicedLaunch(Launch launch, const Geometry& geometry, QueueHold hold,
                           std::shared_ptr<SlicedLaunch> before)
    : launch_(std::move(launch)),
      hold_(std::move(hold)),
      job_(std::make_shared<JobState>(geometry, hold_.gate(), launch_.kernel->device.engine.link())),
      before_(std::move(before)) {}

Work::State SlicedLaunch::poll(const Terms& terms) {
  if (has_ended_) return State::done;
  State state = State::dormant;
  try {
    state = advance(terms);
  } catch (const std::exception& exception) {
    fail(code_of(exception), exception.what());
  }
  end_if_over();
  return has_ended_ ? State::done : state;
}

Work::State SlicedLaunch::advance(const Terms& terms) {
  if (before_ && before_->has_ended_) before_ = nullptr;
  if (!run_) {
    if (before_ && !before_->can_be_followed()) return State::dormant;
    const cl_int status = hold_.marker() != nullptr ? execution_status(hold_.marker()) : CL_COMPLETE;
    if (status > CL_COMPLETE) return State::waiting;
    start_run(terms);
    if (status < CL_COMPLETE) {
      job_->keep_failed_marker(EventHandle::retain(hold_.marker()));
      throw failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command that it waited for failed with {}",
                    status_name(status));
    }
  }

  if (run_->loop) return advance_loop(terms);

  Kernel& kernel = *launch_.kernel;
  const Count total = job_->geometry().total_groups();
  if (run_->submitted == total) return State::done;
  if (is_held_back()) return State::dormant;
  const bool may_resume = kernel.program->has_marked_loops() && run_->submitted == 0;
  if (!run_->slicer && (may_resume || plan(terms).groups < total)) run_->slicer = kernel.slicer_for(job_->geometry());
  if (run_->slicer && !run_->slicer->is_settled()) return State::dormant;
  if (may_resume && run_->slicer->obstacle().empty()) {
    if (before_) return State::dormant;
    cl_kernel code = run_->slicer->kernel(kernel.name, launch_.original.get());
    run_->loop = Resumption::of(kernel, *run_->slicer, code, *job_, run_->signature);
  }
  return State::ready;
}

Work::State SlicedLaunch::advance_loop(const Terms& terms) {
  if (error_) return State::dormant;
  Resumption& loop = *run_->loop;
  loop.collect(terms);
  run_->finished = loop.finished_groups();
  if (loop.can_submit() && !is_held_back()) return State::ready;
  return loop.awaited_event() != nullptr ? State::waiting : State::dormant;
}

cl_event SlicedLaunch::awaited_event() const {
  return run_ && run_->loop ? run_->loop->awaited_event() : hold_.marker();
}

// Throws if it has used up its time.
bool SlicedLaunch::is_held_back() const {
  if (error_ || job_->is_paused() || job_->is_cancelled()) return true;
  if (const auto limit = job_->exceeded_limit()) throw failure(0, "{}", past_limit(*limit));
  return false;
}

// What is left of it then stands in one queue, where the next launch can line up behind it.
bool SlicedLaunch::can_be_followed() const { return run_->turns_in_flight == 1 && run_->is_predictable; }

void SlicedLaunch::start_run(const Terms& terms) {
  Signature signature(job_->geometry());
  launch_.arguments.for_each([&](const Arguments::Entry& argument) { add_scalar(signature, argument); });
  Kernel& kernel = *launch_.kernel;
  run_ = std::make_unique<Run>(Run{signature, kernel.recall(signature), job_->geometry()});
  if (Sampling& sampling = run_->geometry.sampling; sampling.is_on() && !kernel.program->has_marked_loops()) {
    sampling.stripe_bits = run_->trial.emplace(kernel.begin_trial(signature, terms.limits.target)).stripe_bits();
    job_->resample(sampling);
  }
}

SlicePlan SlicedLaunch::plan(const Terms& terms) const {
  const Count remaining = job_->geometry().total_groups() - run_->submitted;
  Limits limits = terms.limits;
  limits.may_pair = terms.share >= 1;
  SlicePlan slice = run_->model.plan(std::min(remaining, terms.max_groups), limits);
  if (!run_->trial || slice.purpose == SlicePlan::Purpose::survey) return slice;

  const Count wave = run_->model.wave_groups();
  const Count most = std::max<Count>(run_->trial->most_groups(limits.target) / wave, 1) * wave;
  if (slice.groups > most) slice = {most, SlicePlan::Purpose::steady};
  // Whole rounds of the stripes keep neighbours together, and among so many waves a part one costs little.
  const Sampling& sampling = run_->geometry.sampling;
  const Count round = sampling.is_on() ? sampling.round_groups() : 1;
  if (slice.groups >= std::max(2 * round, 32 * wave) && slice.groups < remaining) slice.groups -= slice.groups % round;
  return slice;
}

Duration SlicedLaunch::next_turn_time(const Terms& terms) const {
  if (run_->loop) return run_->loop->next_turn_time(terms);
  const bool is_cut = run_->slicer && run_->slicer->obstacle().empty();
  return run_->model.predict(is_cut ? plan(terms).groups : job_->geometry().total_groups());
}

std::optional<Turn> SlicedLaunch::take_turn(const Terms& terms) {
  try {
    return run_->loop ? submit_loop(terms) : submit(terms);
  } catch (const std::exception& exception) {
    fail(code_of(exception), exception.what());
    return std::nullopt;
  }
}

QueueHandle SlicedLaunch::next_queue(bool is_sized) const {
  const Kernel& kernel = *launch_.kernel;
  if (before_) return before_->run_->queue;
  if (run_->turns_in_flight == 0) return kernel.queue->get(false);
  // Groups that wait for lower ones must not take the device before those have started. A long slice has, by now.
  const bool is_well_under_way =
      run_->turns_in_flight == 1 && kernel.device.profile.gives_head_start(run_->last_expected);
  return is_sized && (kernel.takes_any_order || is_well_under_way) ? kernel.queue->get(true) : run_->queue;
}

std::optional<Turn> SlicedLaunch::submit_loop(const Terms& terms) {
  cl_int refusal = CL_SUCCESS;
  std::optional<Turn> turn = run_->loop->submit(launch_.arguments, terms, refusal);
  if (turn) ++run_->turns_in_flight;
  if (refusal != CL_SUCCESS) {
    run_->loop = nullptr;
    run_->slicer = refused_slicer(refusal);
  }
  return turn;
}

std::optional<Turn> SlicedLaunch::submit(const Terms& terms) {
  using Purpose = SlicePlan::Purpose;
  Run& run = *run_;
  Kernel& kernel = *launch_.kernel;
  const Geometry& whole = run.geometry;
  Slicer* slicer = run.slicer && run.slicer->obstacle().empty() ? run.slicer.get() : nullptr;

  Turn turn;
  turn.kernel = &kernel;
  turn.slice = plan(terms);
  turn.first_group = run.submitted;
  turn.total_groups = whole.total_groups();
  const Geometry range = slicer != nullptr ? slicer->slice(whole, run.submitted, turn.slice.groups) : whole;
  turn.slice = turn.slice.resized(range.total_groups());
  cl_kernel code = slicer != nullptr ? slicer->kernel(kernel.name, launch_.original.get()) : launch_.original.get();
  const bool is_sized =
      run.model.is_measured() && (turn.slice.purpose == Purpose::steady || turn.slice.purpose == Purpose::leftover);
  run.queue = next_queue(is_sized);
  launch_.arguments.set_on(code);

  if (!job_->claim(turn.slice.groups)) return std::nullopt;
  const cl_int status =
      run_range(run.queue.get(), code, range, slicer != nullptr || launch_.has_local_size, turn.event);
  if (!turn.event) {
    job_->unclaim(turn.slice.groups);
    if (slicer == nullptr || run.submitted != 0) check(status, "enqueueing a slice");
    // A twin may need more registers than the original, and so take fewer items in a group.
    run.slicer = refused_slicer(status);
    return std::nullopt;
  }
  if (status != CL_SUCCESS) {
    // It was enqueued and the flush failed, so it may never start and cannot be waited for.
    kernel.queue->discard();
    check(status, "flushing a slice");
  }

  if (slicer == nullptr) {
    job_->record_whole(run.slicer ? run.slicer->obstacle() : fits_one_slice);
    if (run.slicer) kernel.warn_once(Kernel::Warning::runs_whole, "runs whole: " + run.slicer->obstacle());
  }
  if (run.submitted == 0) run.may_be_compiling = kernel.is_first_run(slicer, whole.local);
  run.submitted += turn.slice.groups;
  ++run.turns_in_flight;
  run.last_expected = expected_time(turn);
  turn.may_be_compiling = run.may_be_compiling;
  turn.is_awaited = run.submitted == whole.total_groups();
  turn.is_predictable = run.is_predictable = is_sized && !run.may_be_compiling;
  // The next launch may start before this one ends, and should not start cold.
  if (turn.is_awaited && turn.is_predictable && turn.first_group != 0) kernel.remember(run.signature, run.model);
  return turn;
}

Duration SlicedLaunch::expected_time(const Turn& turn) const {
  return run_->loop ? run_->loop->expected_time(turn) : run_->model.predict(turn.slice.groups);
}

double SlicedLaunch::spread() const { return run_->model.spread(); }

bool SlicedLaunch::finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) {
  Run& run = *run_;
  --run.turns_in_flight;
  bool needs_room = false;
  if (const std::optional<Error> error = launch_.kernel->judge(outcome)) {
    launch_.kernel->queue->discard();
    fail(error->code(), error->what());
    run.is_broken = true;
  }
  if (run.is_broken) {
    job_->record_slice(0, outcome, run.model, false);
  } else if (run.loop) {
    needs_room = run.loop->finish_turn(outcome, terms);
  } else {
    run.finished += turn.slice.groups;
    needs_room = learn(turn, outcome, terms);
  }
  end_if_over();
  return needs_room;
}

bool SlicedLaunch::learn(const Turn& turn, const Outcome& outcome, const Terms& terms) {
  Run& run = *run_;
  // A lazy compile shows on the host's clock, and not on the device's.
  const bool is_trusted = !std::exchange(run.may_be_compiling, false) || outcome.stamps;
  if (is_trusted) run.model.observe(turn.slice, outcome.time, outcome.timing());
  if (is_trusted && run.trial && run.trial->observe(turn.slice.groups, outcome.time_without_stops))
    launch_.kernel->fail_trial(run.signature);

  // A launch of one wave has no second slice to confirm its time, so it has to be far over.
  const bool is_only_turn = turn.slice.groups == job_->geometry().total_groups();
  const bool is_one_long_wave =
      is_only_turn && is_trusted && turn.slice.groups <= run.model.wave_groups() && outcome.time > 2 * terms.budget;
  const bool is_forced_whole = run.slicer && !run.slicer->obstacle().empty();
  const bool wave_exceeds = !is_forced_whole && (is_one_long_wave || run.model.wave_exceeds(terms.budget));
  job_->record_slice(turn.slice.groups, outcome, run.model, wave_exceeds);
  if (wave_exceeds) {
    launch_.kernel->warn_once(
        Kernel::Warning::wave_exceeds_budget,
        fmt::format("cannot keep the budget of {}: one wave of its work-groups takes {}, so others may wait that long. "
                    "Raise the budget, give each group less work, or mark its long loop as resumable",
                    to_text(terms.budget), to_text(run.model.group_latency())));
  }
  return outcome.time > terms.budget && (wave_exceeds || is_forced_whole);
}

void SlicedLaunch::honour_cancellation(bool is_closing) {
  if (has_ended_ || is_abandoned_) return;
  if (is_closing && job_->is_paused() && !job_->is_cancelled()) job_->cancel();
  end_if_over();
}

// The gate stays closed: what stands behind it would run beside the slice, on the same memory.
bool SlicedLaunch::turn_is_late(const Turn& turn, Duration running) {
  if (const auto limit = job_->exceeded_limit(running); limit && !std::exchange(is_given_up_, true)) {
    fail(0, fmt::format("{}, in a slice of {} that is still running", past_limit(*limit),
                        groups_text(turn.first_group, turn.slice.groups)));
    job_->end(error_for_job(), [] {});
  }
  return !error_ && !job_->is_cancelled();
}

EventHandle SlicedLaunch::abandon() {
  if (has_ended_ || std::exchange(is_abandoned_, true)) return {};
  const bool is_on_device = run_ && run_->turns_in_flight != 0;
  fail(0, "its dispatcher was destroyed while a slice on its device did not return");
  job_->end(error_for_job(), [&] {
    if (!is_on_device) hold_.open();
  });
  return hold_.gate();
}

std::optional<Error> SlicedLaunch::error_for_job() const {
  if (!error_) return std::nullopt;
  if (std::optional<Error> told = job_->error()) return told;
  return failure(error_->code(), "kernel '{}' failed with {} of its {} work-groups finished: {}", launch_.kernel->name,
                 run_ ? run_->finished : 0, job_->geometry().total_groups(), error_->what());
}

void SlicedLaunch::fail(int code, const std::string& cause) {
  if (!error_) error_ = std::make_unique<Error>(Error::Kind::failure, cause, code);
}

void SlicedLaunch::end_if_over() {
  const Count total = job_->geometry().total_groups();
  // The next launch follows this one's end, and must not pass the one before it.
  if ((run_ && run_->turns_in_flight != 0) || (before_ && !before_->has_ended_)) return;
  if (run_ && run_->loop && run_->loop->is_busy() && !error_ && !job_->is_cancelled()) return;
  if (!error_ && !job_->is_cancelled() && !(run_ && run_->finished == total)) return;

  has_ended_ = true;
  std::optional<Error> error = error_for_job();
  if (run_ && run_->finished != 0 && run_->model.is_measured()) launch_.kernel->remember(run_->signature, run_->model);
  if (run_ && run_->trial && run_->finished == total) launch_.kernel->end_trial(run_->signature, *run_->trial);
  for (const auto& observer : launch_.kernel->device.observers)
    observer->job_ended(*launch_.kernel, job_->statistics());
  if (error) launch_.owner->launch_failed(*error);
  // Before anyone learns of the end, so that they find our references gone.
  launch_ = {};
  before_ = nullptr;
  if (run_) run_->queue = {};
  if (run_) run_->loop = nullptr;
  job_->end(std::move(error), [&] { hold_.open(); });
}

}  // namespace clslice
