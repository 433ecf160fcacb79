#include "command/task_work.hpp"

#include <algorithm>

#include "command/long_slices.hpp"
#include "core/errors.hpp"

namespace clslice {
namespace {

// The transfers are not timed, so they are kept well under a budget.
constexpr std::size_t most_load_bytes = std::size_t{1} << 20U;
constexpr std::size_t most_load_tasks = 65536;

constexpr std::size_t most_loads = 2;
constexpr std::size_t load_alignment = 128;

}  // namespace

class TaskWork::TaskRequest final : public Request {
 public:
  explicit TaskRequest(std::shared_ptr<TaskWork> work) : work_(std::move(work)) {}

  Subject subject() const override { return work_->launch_.subject(); }

  Work* prepare(JobState& /*job*/, const Constraints& /*constraints*/, bool /*is_following*/) override {
    return work_->has_staging() ? work_.get() : nullptr;
  }

  cl_event awaited_event() const override { return work_->is_mapped_ ? nullptr : work_->staging_->mapping(); }
  Error fail(const Error& cause, const Progress& /*progress*/) override {
    return work_->fail(cause.code(), cause.what());
  }

 private:
  const std::shared_ptr<TaskWork> work_;
};

std::size_t TaskWork::most_tasks(std::size_t task_bytes) {
  return std::min(most_load_bytes / task_bytes, most_load_tasks);
}

TaskWork::TaskWork(Launch launch, MemoryHandle records, WorkerSpec its_spec, std::shared_ptr<SchedulerLink> scheduler)
    : spec(std::move(its_spec)),
      scheduler_(std::move(scheduler)),
      name_(launch.kernel->info.name),
      launch_(std::move(launch)),
      records_(std::move(records)),
      model_(launch_.kernel->costs.cold_model()) {}

std::unique_ptr<Request> TaskWork::request_for(std::shared_ptr<TaskWork> work) {
  return std::make_unique<TaskRequest>(std::move(work));
}

TaskTicket TaskWork::push(const void* record, std::size_t bytes, const std::function<void()>& start) {
  scheduler_->process.check();
  if (record == nullptr || bytes != spec.task_bytes) {
    throw bad_input("the task's record has {} bytes, and this worker takes {}", record != nullptr ? bytes : 0,
                    spec.task_bytes);
  }
  const std::lock_guard lock(mutex_);
  if (error_) throw Error(*error_);
  if (!is_served_) {
    start();
    is_served_ = true;
  } else if (waiting_.empty()) {
    scheduler_->wakeup->ring();
  }
  const auto* first = static_cast<const std::byte*>(record);
  waiting_.insert(waiting_.end(), first, first + bytes);
  return pushed_++;
}

bool TaskWork::wait(TaskTicket ticket, Deadline deadline) {
  scheduler_->process.check();
  std::unique_lock lock(mutex_);
  if (ticket >= pushed_) throw bad_input("there is no task {}: {} have been pushed", ticket, pushed_);
  if (done_ <= ticket && reporting_thread_ == std::this_thread::get_id()) {
    throw bad_input("a worker's callback must not wait for its tasks");
  }
  if (!wait_for_scheduler(*scheduler_, changed_, lock, deadline, [&] { return done_ > ticket || error_; }))
    return false;
  if (done_ <= ticket) throw Error(*error_);
  return true;
}

void TaskWork::wait_until_idle() {
  std::unique_lock lock(mutex_);
  wait_for_scheduler(*scheduler_, changed_, lock, std::nullopt, [&] { return !is_served_ || error_; });
}

TaskTicket TaskWork::done() const {
  scheduler_->process.check();
  const std::lock_guard lock(mutex_);
  return done_;
}

void TaskWork::close(bool is_abandoned) {
  fail(0, "its dispatcher has been destroyed");
  if (is_abandoned) return;
  staging_.reset();
  records_ = {};
  launch_ = {};
}

std::size_t TaskWork::row_bytes() const {
  return static_cast<std::size_t>(divide_up(most_tasks_ * spec.task_bytes, load_alignment)) * load_alignment;
}

std::size_t TaskWork::staged_at(const PlannedSlice& slice) const { return slice.index % most_loads * row_bytes(); }

std::size_t TaskWork::bytes_of(const PlannedSlice& slice) const {
  return static_cast<std::size_t>(slice.size.groups) * spec.task_bytes;
}

bool TaskWork::has_staging() {
  if (is_mapped_) return true;
  if (!staging_) staging_.emplace(launch_.kernel->queues->get(false)->handle, most_loads * row_bytes());
  const cl_int status = execution_status(staging_->mapping());
  if (status < CL_COMPLETE) check(status, "mapping the tasks' records");
  return is_mapped_ = status == CL_COMPLETE;
}

bool TaskWork::has_slice(std::size_t uncollected) const {
  const std::lock_guard lock(mutex_);
  return submitted_ < pushed_ && uncollected < most_loads;
}

bool TaskWork::try_finish() {
  const std::lock_guard lock(mutex_);
  if (submitted_ < pushed_) return false;
  is_served_ = false;
  changed_.notify_all();
  return true;
}

PlannedSlice TaskWork::plan(const Constraints& constraints) const {
  const std::lock_guard lock(mutex_);
  const SlicePlan size = plan_slice(model_, std::min<Count>(pushed_ - submitted_, most_tasks_), constraints.limits);
  const Geometry range{1, {0, 0, 0}, {size.groups * spec.task_items, 1, 1}, {spec.task_items, 1, 1}};
  PlannedSlice slice{size, range, submitted_, pushed_};
  slice.is_predictable = model_.is_measured() && size.is_sized();
  slice.is_awaited = true;
  slice.is_whole = slice.first == 0 && size.groups == pushed_;
  return slice;
}

cl_int TaskWork::enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) {
  {
    const std::lock_guard lock(mutex_);
    std::copy_n(waiting_.data() + taken_bytes_, bytes_of(slice), staging_->data() + staged_at(slice));
  }
  staging_->write(queue.get(), records_.get(), staged_at(slice), bytes_of(slice));
  const cl_int status = enqueue_range(queue.get(), launch_.original.get(), slice.range, true, event);
  if (status != CL_SUCCESS) return status;

  const std::lock_guard lock(mutex_);
  submitted_ += slice.size.groups;
  taken_bytes_ += bytes_of(slice);
  if (2 * taken_bytes_ >= waiting_.size())
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_bytes_, 0)));
  return CL_SUCCESS;
}

EventHandle TaskWork::read_back(const QueueHandle& queue, const PlannedSlice& slice) {
  return staging_->read(queue.get(), records_.get(), staged_at(slice), bytes_of(slice));
}

SliceResult TaskWork::collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                              const Constraints& constraints) {
  if (is_timed) model_.observe(slice.size, outcome.time, outcome.timing());
  report(slice);
  SliceResult result{0, model_.group_latency(), model_.wave_groups()};
  if (model_.wave_exceeds(constraints.budget)) result.least_time = model_.group_latency();
  return result;
}

Advice TaskWork::advise(const PlannedSlice& /*slice*/, Duration /*time*/, Duration /*budget*/, bool is_least) const {
  return {advice_without_option("one wave of its tasks", is_least).cause,
          "Make the tasks smaller, or raise the budget."};
}

void TaskWork::report(const PlannedSlice& slice) {
  std::unique_lock lock(mutex_);
  reporting_thread_ = std::this_thread::get_id();
  lock.unlock();
  for (std::size_t task = 0; spec.on_done && task < slice.size.groups; ++task) {
    try {
      spec.on_done(slice.first + task, staging_->data() + staged_at(slice) + task * spec.task_bytes);
    } catch (...) {
      // There is no caller to report it to, and the other tasks must still be reported.
    }
  }
  lock.lock();
  reporting_thread_ = {};
  done_ += slice.size.groups;
  changed_.notify_all();
}

Error TaskWork::fail(int code, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (!error_) {
    error_ = failure(
        code, "the worker of kernel '{}' has ended with {} tasks done, {} that may have run, and {} that have not: {}",
        name_, done_, submitted_ - done_, pushed_ - submitted_, cause);
    changed_.notify_all();
  }
  return *error_;
}

}  // namespace clslice
