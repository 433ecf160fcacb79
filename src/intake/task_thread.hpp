#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "platform/guest_thread.hpp"

namespace clslice {

/// Runs tasks one at a time, on a thread that starts with the first.
class TaskThread {
 public:
  explicit TaskThread(const char* name) : name_(name) {}
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  ~TaskThread() { stop(); }

  void post(std::function<void()> task);

  /// While held it starts no task. Holding waits for the one in progress.
  void set_held(bool is_held);

  /// Waits for the task in progress. No other is run after it.
  void stop();

 private:
  void run();

  const char* const name_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool is_held_ = false;
  bool is_busy_ = false;
  bool is_stopping_ = false;
  GuestThread thread_;
};

}  // namespace clslice
