#include "engine/resident_worker.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

// The transfers are not timed, so they are kept well under a budget.
constexpr std::size_t most_load_bytes = std::size_t{1} << 20U;
constexpr std::size_t most_load_tasks = 65536;

constexpr std::size_t most_loads = 2;
constexpr std::size_t load_alignment = 128;

}  // namespace

std::size_t ResidentWorker::most_tasks(std::size_t task_bytes) {
  return std::min(most_load_bytes / task_bytes, most_load_tasks);
}

ResidentWorker::ResidentWorker(Runtime& runtime, Launch launch, MemoryHandle records, WorkerSpec spec)
    : runtime_(runtime),
      engine_(launch.kernel->device.engine.link()),
      spec_(std::move(spec)),
      most_tasks_(most_tasks(spec_.task_bytes)),
      launch_(std::move(launch)),
      records_(std::move(records)),
      model_(launch_.kernel->device.info.compute_units, launch_.kernel->device.profile.most_groups_per_unit) {}

TaskTicket ResidentWorker::push(const void* record, std::size_t bytes) {
  engine_->process.check();
  if (record == nullptr || bytes != spec_.task_bytes) {
    throw bad_input("the task's record has {} bytes, and this worker takes {}", record != nullptr ? bytes : 0,
                    spec_.task_bytes);
  }
  std::unique_lock lock(mutex_);
  if (error_) throw Error(*error_);
  Device& device = launch_.kernel->device;
  if (!is_with_engine_) {
    device.engine.submit(nullptr, shared_from_this(), {spec_.priority});
    is_with_engine_ = true;
  } else if (waiting_.empty()) {
    engine_->wakeup->ring();
  }
  const auto* first = static_cast<const std::byte*>(record);
  waiting_.insert(waiting_.end(), first, first + bytes);
  const TaskTicket ticket = pushed_++;

  // Such a driver has no locks, so the caller's next call must not overlap our launch.
  if (device.profile.flush_blocks && runtime_.may_wait()) {
    wait_for_engine(*engine_, changed_, lock, std::nullopt, [&] { return !is_with_engine_ || error_; });
  }
  return ticket;
}

bool ResidentWorker::wait(TaskTicket ticket, Deadline deadline) {
  engine_->process.check();
  std::unique_lock lock(mutex_);
  if (ticket >= pushed_) throw bad_input("there is no task {}: {} have been pushed", ticket, pushed_);
  if (done_ <= ticket && reporting_thread_ == std::this_thread::get_id()) {
    throw bad_input("a worker's callback must not wait for its tasks");
  }
  if (!wait_for_engine(*engine_, changed_, lock, deadline, [&] { return done_ > ticket || error_; })) return false;
  if (done_ <= ticket) throw Error(*error_);
  return true;
}

TaskTicket ResidentWorker::done() const {
  engine_->process.check();
  const std::lock_guard lock(mutex_);
  return done_;
}

void ResidentWorker::close() {
  fail(0, "its dispatcher has been destroyed");
  if (runtime_.is_abandoned()) return;
  staging_.reset();
  queue_ = {};
  records_ = {};
  launch_ = {};
}

EventHandle ResidentWorker::abandon() {
  fail(0, "its dispatcher was destroyed while a slice on its device did not return");
  return {};
}

Work::State ResidentWorker::poll(const Terms& /*terms*/) {
  try {
    return advance();
  } catch (const std::exception& exception) {
    fail(exception);
    return State::done;
  }
}

Work::State ResidentWorker::advance() {
  if (!staging_) {
    queue_ = launch_.kernel->queue->get(false);
    staging_.emplace(queue_, most_loads * (most_tasks_ * spec_.task_bytes + load_alignment));
  }
  while (cl_event awaited = awaited_event()) {
    const cl_int status = execution_status(awaited);
    if (status > CL_COMPLETE && (loads_.empty() || loads_.size() == most_loads)) return State::waiting;
    if (status > CL_COMPLETE) break;
    check(status, "a transfer of the tasks' records");
    if (loads_.empty()) break;
    report(loads_.front());
    loads_.pop_front();
  }

  const std::lock_guard lock(mutex_);
  if (error_) return State::done;
  if (!waiting_.empty() && loads_.size() < most_loads) return State::ready;
  if (!loads_.empty()) return loads_.front().has_run ? State::waiting : State::dormant;
  is_with_engine_ = false;
  changed_.notify_all();
  return State::done;
}

cl_event ResidentWorker::awaited_event() const {
  if (submitted_loads_ == 0) return staging_->mapping();
  return !loads_.empty() && loads_.front().has_run ? loads_.front().read.get() : nullptr;
}

void ResidentWorker::report(const Load& load) {
  std::unique_lock lock(mutex_);
  const TaskTicket first = done_;
  reporting_thread_ = std::this_thread::get_id();
  lock.unlock();
  for (std::size_t task = 0; spec_.on_done && task < load.tasks; ++task) {
    try {
      spec_.on_done(first + task, staging_->data() + load.staged_at + task * spec_.task_bytes);
    } catch (...) {
      // There is no caller to give it to, and the other tasks must still be reported.
    }
  }
  lock.lock();
  reporting_thread_ = {};
  done_ += load.tasks;
  changed_.notify_all();
}

SlicePlan ResidentWorker::plan(const Terms& terms) const {
  const std::lock_guard lock(mutex_);
  return model_.plan(std::min<Count>({pushed_ - submitted_, most_tasks_, terms.max_groups}), terms.limits);
}

Duration ResidentWorker::next_turn_time(const Terms& terms) const { return model_.predict(plan(terms).groups); }

std::optional<Turn> ResidentWorker::take_turn(const Terms& terms) {
  Turn turn;
  try {
    submit(turn, terms);
  } catch (const std::exception& exception) {
    fail(exception);
    return std::nullopt;
  }
  return turn;
}

void ResidentWorker::submit(Turn& turn, const Terms& terms) {
  using Purpose = SlicePlan::Purpose;
  Kernel& kernel = *launch_.kernel;
  turn.kernel = &kernel;
  turn.slice = plan(terms);
  const auto tasks = static_cast<std::size_t>(turn.slice.groups);
  const std::size_t bytes = tasks * spec_.task_bytes;
  const auto row_bytes =
      static_cast<std::size_t>(divide_up(most_tasks_ * spec_.task_bytes, load_alignment)) * load_alignment;
  const std::size_t staged_at = submitted_loads_ % most_loads * row_bytes;
  {
    const std::lock_guard lock(mutex_);
    std::copy_n(waiting_.data() + taken_bytes_, bytes, staging_->data() + staged_at);
    taken_bytes_ += bytes;
    if (2 * taken_bytes_ >= waiting_.size()) {
      waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_bytes_, 0)));
    }
    turn.first_group = std::exchange(submitted_, submitted_ + tasks);
    turn.total_groups = pushed_;
  }

  const Geometry range{1, {0, 0, 0}, {Count{tasks} * spec_.task_items, 1, 1}, {spec_.task_items, 1, 1}};
  staging_->write(records_.get(), staged_at, bytes);
  check(run_range(queue_.get(), launch_.original.get(), range, true, turn.event), "enqueueing a launch");
  const Load& load = loads_.emplace_back(Load{tasks, staged_at, staging_->read(records_.get(), staged_at, bytes)});
  if (kernel.device.profile.waiting == Profile::Waiting::callback) engine_->wakeup->ring_after(load.read.get());

  if (submitted_loads_++ == 0) may_be_compiling_ = kernel.is_first_run(nullptr, range.local);
  turn.may_be_compiling = may_be_compiling_;
  turn.is_awaited = true;
  turn.is_predictable =
      model_.is_measured() && (turn.slice.purpose == Purpose::steady || turn.slice.purpose == Purpose::leftover);
}

bool ResidentWorker::finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) {
  Kernel& kernel = *launch_.kernel;
  if (const std::optional<Error> error = kernel.judge(outcome)) {
    kernel.queue->discard();
    fail(*error);
    loads_.clear();
  }
  const auto load = std::find_if(loads_.begin(), loads_.end(), [](const Load& other) { return !other.has_run; });
  if (load == loads_.end()) return false;
  load->has_run = true;

  // A lazy compile shows on the host's clock, and not on the device's.
  if (!std::exchange(may_be_compiling_, false) || outcome.stamps) {
    model_.observe(turn.slice, outcome.time, outcome.timing());
  }
  if (!model_.wave_exceeds(terms.budget)) return false;
  kernel.warn_once(Kernel::Warning::wave_exceeds_budget,
                   fmt::format("cannot keep the budget of {}: one wave of its tasks takes {}, so others may wait that "
                               "long. Raise the budget, or make the tasks smaller",
                               to_text(terms.budget), to_text(model_.group_latency())));
  return outcome.time > terms.budget;
}

void ResidentWorker::fail(const std::exception& exception) { fail(code_of(exception), exception.what()); }

void ResidentWorker::fail(int code, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (error_) return;
  error_ = failure(
      code, "the worker of kernel '{}' has ended with {} tasks done, {} that may have run, and {} that have not: {}",
      launch_.kernel->name, done_, submitted_ - done_, pushed_ - submitted_, cause);
  changed_.notify_all();
}

}  // namespace clslice
