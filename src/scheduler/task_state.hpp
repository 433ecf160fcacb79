#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>

#include "policy/turns.hpp"
#include "scheduler/process.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

class Release;

/// Throws Error if it is out of range for a task or a frame.
void check_period(Duration period);

/// A periodic task. Thread-safe.
class TaskState : public std::enable_shared_from_this<TaskState> {
 public:
  /// Throws Error if `its_spec` is out of range.
  TaskState(const TaskSpec& its_spec, std::function<void()> callback);

  /// Its deadline is always set.
  const TaskSpec spec;
  const Process process;

  /// No callback runs after this returns, unless this is called from the callback itself.
  void retire();
  bool is_retired() const;

  TaskStatistics statistics() const;

  // For the dispatch thread.

  /// Runs the callback if a release is due. Throws what the callback throws.
  void release_if_due(Time now, const Wakeup& runtime);

  Time next_release() const { return next_release_; }
  Rank next_rank() const { return {spec.priority, next_release_ + *spec.deadline}; }

  /// Time in which the scheduler was stopped brings no releases, and no misses.
  void restart() { next_release_ = {}; }

 private:
  friend class Release;
  void record(Duration response, Duration cost);

  Time next_release_{};
  std::weak_ptr<Release> pending_;

  std::recursive_mutex callback_mutex_;  // Held while the callback runs.
  std::function<void()> callback_;

  mutable std::mutex mutex_;  // A leaf, which guards the rest.
  bool is_retired_ = false;
  TaskStatistics statistics_;
  std::array<Duration, 32> recent_costs_{};
};

/// One release of a task. Its jobs and their turns hold references to it, and it reports to the task when the last
/// reference goes. For the dispatch thread only.
class Release {
 public:
  Release(std::shared_ptr<TaskState> task, Time due, const Wakeup& its_runtime)
      : rank{task->spec.priority, due + *task->spec.deadline},
        runtime(its_runtime),
        task_(std::move(task)),
        due_(due),
        end_(due) {}
  ~Release() { task_->record(end_ - due_, cost_); }
  Release(const Release&) = delete;
  Release& operator=(const Release&) = delete;

  /// The release whose callback is running on this thread, if any. What is submitted now belongs to it.
  static std::shared_ptr<Release>& current();

  const Rank rank;
  const Wakeup& runtime;  ///< Only the schedulers that share this wakeup may use the release.

  void add_turn(Duration time, Time seen_to_end) {
    cost_ += time;
    end_ = seen_to_end;
  }

 private:
  std::shared_ptr<TaskState> task_;
  Time due_;
  Time end_;
  Duration cost_{};
};

}  // namespace clslice
