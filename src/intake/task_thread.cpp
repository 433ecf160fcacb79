#include "intake/task_thread.hpp"

#include <utility>

namespace clslice {

void TaskThread::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (is_stopping_) return;
  if (!thread_.joinable()) thread_ = GuestThread(name_, [this] { run(); });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void TaskThread::set_held(bool is_held) {
  std::unique_lock lock(mutex_);
  is_held_ = is_held;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !is_held_ || !is_busy_; });
}

void TaskThread::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  tasks_.clear();
}

void TaskThread::run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return is_stopping_ || (!is_held_ && !tasks_.empty()); });
    if (is_stopping_) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    is_busy_ = true;
    lock.unlock();
    try {
      std::exchange(task, {})();  // What it holds goes with it, outside the lock.
    } catch (const std::exception&) {
      // The other tasks must still run.
    }
    lock.lock();
    is_busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace clslice
