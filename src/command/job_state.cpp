#include "command/job_state.hpp"

#include "core/errors.hpp"
#include "core/forever.hpp"
#include "core/text.hpp"
#include "scheduler/waiting.hpp"

namespace clslice {
namespace {

struct DependencyLock {
  std::mutex mutex;  // A leaf.
};

std::mutex& dependency_mutex() { return forever<DependencyLock>().mutex; }

}  // namespace

void JobState::check_process() const { scheduler_->process.check(); }

bool JobState::wait_until(std::optional<std::chrono::steady_clock::time_point> deadline) const {
  std::unique_lock lock(mutex_);
  // A callback that waits for its own job must not wait for itself.
  const auto is_over = [&] { return is_settled_ || ending_thread_ == std::this_thread::get_id(); };
  return wait_for_scheduler(*scheduler_, settled_, lock, deadline, is_over);
}

void JobState::on_end(std::function<void()> callback) {
  std::unique_lock lock(mutex_);
  if (!has_ended_) return void(callbacks_.push_back(std::move(callback)));
  lock.unlock();
  callback();
}

void JobState::set_paused(bool is_paused) {
  {
    const std::lock_guard lock(mutex_);
    is_paused_ = is_paused;
  }
  scheduler_->wakeup->ring();
}

void JobState::cancel() {
  const std::vector<std::shared_ptr<JobState>> reached = spread({Stop::cancellation, true});
  for (auto job = reached.rbegin(); job != reached.rend(); ++job) (*job)->cancel_alone();
  acknowledge();  // The program has given up on it, whether or not it had failed.
  cancel_alone();
}

JobState::Links& JobState::links() {
  if (!links_) links_ = std::make_unique<Links>();
  return *links_;
}

// Returns the other jobs that the stop has reached, each listed after the job that it depends on.
std::vector<std::shared_ptr<JobState>> JobState::spread(Cause new_cause) {
  std::vector<std::shared_ptr<JobState>> reached;
  const std::lock_guard lock(dependency_mutex());
  if (cause() != nullptr || is_over_) return reached;
  links().cause = std::make_shared<Cause>(new_cause);
  for (std::size_t next = 0; next <= reached.size(); ++next) {
    JobState& from = next == 0 ? *this : *reached[next - 1];
    for (const std::weak_ptr<JobState>& weak : std::exchange(from.links().dependants, {})) {
      std::shared_ptr<JobState> job = weak.lock();
      if (!job || job->cause() != nullptr) continue;
      job->links().cause = links_->cause;
      reached.push_back(std::move(job));
    }
  }
  return reached;
}

bool JobState::passes_on(Dependency dependency) const {
  return cause() != nullptr && (dependency == Dependency::event || !cause()->is_known);
}

void JobState::add_dependant(const std::shared_ptr<JobState>& job, Dependency dependency) {
  const std::lock_guard lock(dependency_mutex());
  if (job->cause() != nullptr) return;
  if (passes_on(dependency)) job->links().cause = links_->cause;
  if (cause() == nullptr && !is_over_) links().dependants.push_back(job);
  job->is_dependent_ = true;
}

bool JobState::stops(Dependency dependency) const {
  const std::lock_guard lock(dependency_mutex());
  return passes_on(dependency);
}

void JobState::acknowledge() {
  const std::lock_guard lock(dependency_mutex());
  if (cause() != nullptr) cause()->is_known = true;
}

JobState::Stop JobState::stop() const {
  const std::lock_guard lock(dependency_mutex());
  return cause() != nullptr ? cause()->stop : Stop::none;
}

void JobState::cancel_alone() {
  {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = true;
  }
  scheduler_->has_cancellation = true;
  scheduler_->wakeup->ring();
}

void JobState::set_time_limit(Duration limit) {
  // Written so that NaN fails too.
  if (!(limit.count() > 0)) throw bad_input("a time limit of {} is out of range; give one above zero", to_text(limit));
  const std::lock_guard lock(mutex_);
  time_limit_ = limit;
}

bool JobState::has_ended() const {
  const std::lock_guard lock(mutex_);
  return has_ended_;
}

Geometry JobState::geometry() const {
  const std::lock_guard lock(mutex_);
  return geometry_;
}

JobStatus JobState::status() const {
  const std::lock_guard lock(mutex_);
  if (error_) return JobStatus::failed;
  if (has_ended_) return finished_ == geometry_.total_groups() ? JobStatus::completed : JobStatus::cancelled;
  if (is_paused_ && running_slices_ == 0) return JobStatus::paused;
  return started_ == 0 ? JobStatus::queued : JobStatus::running;
}

Progress JobState::progress() const {
  const std::lock_guard lock(mutex_);
  return {finished_, geometry_.total_groups(), iterations_, partial_groups_};
}

Statistics JobState::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_ ? *statistics_ : Statistics{};
}

std::optional<Error> JobState::error() const {
  const std::lock_guard lock(mutex_);
  return error_;
}

GroupStatus JobState::group_status(const Triple& group) const {
  const std::lock_guard lock(mutex_);
  for (unsigned d = 0; d < 3; ++d) {
    if (group[d] < geometry_.groups(d)) continue;
    throw bad_input("there is no group {} in dimension {}: the launch has {}", group[d], d, geometry_.groups(d));
  }
  const Count position = geometry_.position_of(group);
  return position < finished_  ? GroupStatus::finished
         : position < started_ ? GroupStatus::uncertain
                               : GroupStatus::not_run;
}

std::optional<DeviceTimes> JobState::span() const {
  const std::lock_guard lock(mutex_);
  return span_;
}

bool JobState::is_paused() const {
  const std::lock_guard lock(mutex_);
  return is_paused_;
}

bool JobState::is_cancelled() const {
  const std::lock_guard lock(mutex_);
  return is_cancelled_;
}

std::optional<Duration> JobState::exceeded_limit(Duration running) const {
  const std::lock_guard lock(mutex_);
  return time_used_ + running > time_limit_ ? std::optional(time_limit_) : std::nullopt;
}

void JobState::reshape(const Geometry& geometry) {
  const std::lock_guard lock(mutex_);
  geometry_ = geometry;
}

bool JobState::try_start_slice(Count groups) {
  const std::lock_guard lock(mutex_);
  if (is_paused_ || is_cancelled_) return false;
  started_ += groups;
  ++running_slices_;
  return true;
}

void JobState::undo_start(Count groups) {
  const std::lock_guard lock(mutex_);
  started_ -= groups;
  --running_slices_;
}

// The caller holds the lock.
Statistics& JobState::recorded_statistics() {
  if (!statistics_) statistics_ = std::make_unique<Statistics>();
  return *statistics_;
}

void JobState::record_slice(const Outcome& outcome, const std::optional<SliceResult>& result) {
  const std::lock_guard lock(mutex_);
  Statistics& so_far = recorded_statistics();
  const Duration time = outcome.time;
  if (!span_) span_ = outcome.stamps;
  if (outcome.stamps) span_->end = std::max(span_->end, outcome.stamps->end);
  --running_slices_;
  so_far.shortest_slice = so_far.slices++ == 0 ? time : std::min(so_far.shortest_slice, time);
  so_far.longest_slice = std::max(so_far.longest_slice, time);
  so_far.device_time += time;
  time_used_ += outcome.time_without_stops;
  if (!result) return;
  finished_ = result->finished_groups;
  iterations_ = result->iterations;
  partial_groups_ = result->partial_groups;
  so_far.group_latency = result->group_latency;
  so_far.wave_groups = result->wave_groups;
  so_far.slice_iterations = std::max(so_far.slice_iterations, result->slice_iterations);
  so_far.wave_exceeds_budget |= result->least_time.has_value();
}

void JobState::record_whole(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  recorded_statistics().whole_reason = reason;
}

void JobState::end(std::optional<Error> error, const std::function<void()>& release) {
  if (error) spread({Stop::failure, false});
  const Progress done = progress();
  {
    const std::lock_guard lock(dependency_mutex());
    is_over_ = true;
    // One that has completed stops nothing, even if a cancellation came too late for it.
    if (!error && done.total_groups != 0 && done.finished_groups == done.total_groups) links_ = nullptr;
  }

  std::unique_lock lock(mutex_);
  has_ended_ = true;
  ending_thread_ = std::this_thread::get_id();
  error_ = std::move(error);
  auto callbacks = std::exchange(callbacks_, {});
  lock.unlock();

  release();
  for (const auto& callback : callbacks) {
    try {
      callback();
    } catch (...) {
      // There is no caller to give it to, and it must not end the program or the other jobs.
    }
  }
  callbacks.clear();

  lock.lock();
  is_settled_ = true;
  settled_.notify_all();
}

}  // namespace clslice
