#include "scheduler/calendar.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {

ReservationState::ReservationState(Duration period, Duration length, std::shared_ptr<Wakeup> wakeup)
    : wakeup_(std::move(wakeup)), clock_(period, length) {
  check_period(period);
  if (length.count() > 0 && length < period) return;
  throw bad_input("a frame of {} is out of range; give a time above 0 and below the period, {}", to_text(length),
                  to_text(period));
}

void ReservationState::begin_frame(Time now) {
  std::unique_lock lock(mutex_);
  const bool was_expected = clock_.next(now).start != never;
  clock_.begin(now);
  lock.unlock();
  if (!was_expected) wakeup_->ring();
}

void ReservationState::end_frame() {
  {
    const std::lock_guard lock(mutex_);
    clock_.end();
  }
  wakeup_->ring();
}

Window ReservationState::next(Time now) const {
  const std::lock_guard lock(mutex_);
  return clock_.next(now);
}

std::shared_ptr<TaskState> Calendar::add_task(const TaskSpec& spec, std::function<void()> callback) {
  auto task = std::make_shared<TaskState>(spec, std::move(callback));
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(task);
  }
  wakeup_->ring();
  return task;
}

std::shared_ptr<ReservationState> Calendar::reserve(Duration period, Duration length) {
  auto reservation = std::make_shared<ReservationState>(period, length, wakeup_);
  const std::lock_guard lock(mutex_);
  const auto is_gone = [](const std::weak_ptr<ReservationState>& each) { return each.expired(); };
  reservations_.erase(std::remove_if(reservations_.begin(), reservations_.end(), is_gone), reservations_.end());
  reservations_.push_back(reservation);
  return reservation;
}

std::vector<std::shared_ptr<TaskState>> Calendar::tasks() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<TaskState>> live;
  std::copy_if(tasks_.begin(), tasks_.end(), std::back_inserter(live),
               [](const auto& task) { return !task->is_retired(); });
  return live;
}

std::vector<std::shared_ptr<ReservationState>> Calendar::reservations() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<ReservationState>> live;
  for (const auto& each : reservations_) {
    if (auto reservation = each.lock()) live.push_back(std::move(reservation));
  }
  return live;
}

bool Calendar::is_empty() const { return tasks().empty() && reservations().empty(); }

Time Calendar::release_due(Time now) {
  std::vector<std::shared_ptr<TaskState>> retired;  // Their callbacks are destroyed after the lock is gone.
  {
    const std::lock_guard lock(mutex_);
    const auto end =
        std::stable_partition(tasks_.begin(), tasks_.end(), [](const auto& task) { return !task->is_retired(); });
    retired.assign(end, tasks_.end());
    tasks_.erase(end, tasks_.end());
  }

  Time next = never;
  for (const std::shared_ptr<TaskState>& task : tasks()) {
    const auto give_up = [&](const char* cause) {
      task->retire();
      warn_(fmt::format("the task with a period of {} has ended, since its callback failed: {}",
                        to_text(task->spec.period), cause));
    };
    try {
      task->release_if_due(now, *wakeup_);
    } catch (const std::exception& error) {
      give_up(error.what());
    } catch (...) {
      give_up("it threw something that is no std::exception");
    }
    next = std::min(next, task->next_release());
  }
  return next;
}

void Calendar::suspend() {
  for (const std::shared_ptr<TaskState>& task : tasks()) task->restart();
}

Window Calendar::next_frame(Time now) const {
  Window window;
  for (const auto& reservation : reservations()) window = earlier(window, reservation->next(now));
  return window;
}

Window Calendar::next_release(Policy policy, const Rank& rank) const {
  Window window;
  for (const std::shared_ptr<TaskState>& task : tasks()) {
    if (task->next_release() != Time{} && outranks(policy, task->next_rank(), rank))
      window = earlier(window, {task->next_release(), task->next_release()});
  }
  return window;
}

Admission Calendar::admission(const std::optional<TaskSpec>& candidate, Policy policy, const Hindrance& hindrance,
                              Duration overhead) const {
  std::vector<std::shared_ptr<TaskState>> all = tasks();
  if (candidate) all.push_back(std::make_shared<TaskState>(*candidate, [] {}));

  std::vector<Demand> demands;
  for (const std::shared_ptr<TaskState>& task : all) {
    const TaskSpec& spec = task->spec;
    const TaskStatistics measured = task->statistics();
    if (measured.completions == 0 && !spec.cost) {
      return {false, 0,
              fmt::format("the task with a period of {} has not run yet; give it a cost", to_text(spec.period))};
    }
    demands.push_back(
        {spec.period, *spec.deadline, measured.completions != 0 ? measured.cost : *spec.cost, spec.priority});
  }
  for (const auto& reservation : reservations()) demands.push_back(reservation->demand());
  for (Demand& demand : demands) demand.cost += overhead;
  return test_admission(demands, policy, hindrance);
}

}  // namespace clslice
