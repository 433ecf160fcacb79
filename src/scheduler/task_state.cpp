#include "scheduler/task_state.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

TaskSpec checked_spec(TaskSpec spec) {
  check_period(spec.period);
  if (!spec.deadline) spec.deadline = spec.period;
  // Written so that NaN fails too.
  if (!(spec.deadline->count() > 0 && spec.deadline->count() <= spec.period.count())) {
    throw bad_input("a deadline of {} is out of range; give one above 0 and at most the period, {}",
                    to_text(*spec.deadline), to_text(spec.period));
  }
  if (spec.cost && !(spec.cost->count() >= 0)) throw bad_input("a cost of {} is negative", to_text(*spec.cost));
  return spec;
}

}  // namespace

void check_period(Duration period) {
  constexpr Duration least = std::chrono::microseconds(100);
  constexpr Duration most = std::chrono::hours(24);
  if (period.count() >= least.count() && period <= most) return;
  throw bad_input("a period of {} is out of range; give one from {} to {}", to_text(period), to_text(least),
                  to_text(most));
}

std::shared_ptr<Release>& Release::current() {
  thread_local std::shared_ptr<Release> release;
  return release;
}

TaskState::TaskState(const TaskSpec& its_spec, std::function<void()> callback)
    : spec(checked_spec(its_spec)), callback_(std::move(callback)) {
  if (!callback_) throw bad_input("the task has no callback; give one that submits its jobs");
}

void TaskState::retire() {
  const std::lock_guard running(callback_mutex_);
  const std::lock_guard lock(mutex_);
  is_retired_ = true;
}

bool TaskState::is_retired() const {
  const std::lock_guard lock(mutex_);
  return is_retired_;
}

TaskStatistics TaskState::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

void TaskState::release_if_due(Time now, const Wakeup& runtime) {
  if (next_release_ == Time{}) next_release_ = now;
  if (now < next_release_) return;

  // Only the latest release that is due runs, and only if the previous one has finished, so an overload builds no
  // backlog.
  const double slept_through = std::floor((now - next_release_) / spec.period);
  const Time due = next_release_ + slept_through * spec.period;
  next_release_ = due + spec.period;
  const bool is_overrun = !pending_.expired();
  {
    const std::lock_guard lock(mutex_);
    statistics_.misses += static_cast<std::uint64_t>(slept_through) + (is_overrun ? 1 : 0);
  }
  const std::lock_guard running(callback_mutex_);
  if (is_overrun || is_retired()) return;

  struct Scope {
    ~Scope() { Release::current() = nullptr; }
  } const scope;
  pending_ = Release::current() = std::make_shared<Release>(shared_from_this(), due, runtime);
  try {
    callback_();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    ++statistics_.misses;
    throw;
  }
}

void TaskState::record(Duration response, Duration cost) {
  if (cost == Duration{}) return;  // It had nothing to do.
  const std::lock_guard lock(mutex_);
  recent_costs_[static_cast<std::size_t>(statistics_.completions++ % recent_costs_.size())] = cost;
  statistics_.cost = *std::max_element(recent_costs_.begin(), recent_costs_.end());
  statistics_.mean_response += (response - statistics_.mean_response) / static_cast<double>(statistics_.completions);
  statistics_.longest_response = std::max(statistics_.longest_response, response);
  if (response > *spec.deadline) ++statistics_.misses;
}

}  // namespace clslice
