#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "clslice/job.hpp"
#include "command/work.hpp"
#include "scheduler/link.hpp"

namespace clslice {

/// The part of a held command that other threads see and control. Every member is thread-safe, and calls nothing under
/// the lock.
class JobState {
 public:
  /// Why one job depends on another, under the option `cascade`.
  enum class Dependency {
    event,  ///< Its wait list names it.

    /// It follows the other in an in-order queue. This applies only until the program learns that the other has
    /// stopped.
    order,
  };

  /// A *stop* is what keeps a job, and all the jobs that depend on it, from running to the end.
  enum class Stop { none, cancellation, failure };

  JobState(const Geometry& geometry, EventHandle gate, std::shared_ptr<SchedulerLink> scheduler)
      : gate_(std::move(gate)), scheduler_(std::move(scheduler)), geometry_(geometry) {}

  Geometry geometry() const;

  /// The gate's user event, for a job of the API. The job holds it, and not the barrier, which keeps the queue alive.
  cl_event gate() const { return gate_.get(); }

  // For the job's owner; see Job.

  /// Throws Error in a forked child.
  void check_process() const;

  bool wait_until(std::optional<std::chrono::steady_clock::time_point> deadline) const;
  void on_end(std::function<void()> callback);
  void set_paused(bool is_paused);
  void cancel();  ///< With the jobs that depend on it.
  void set_time_limit(Duration limit);
  bool has_ended() const;
  JobStatus status() const;
  Progress progress() const;
  Statistics statistics() const;
  std::optional<Error> error() const;
  GroupStatus group_status(const Triple& group) const;

  /// From the first slice's start to the last one's end, if the device's clock timed any.
  std::optional<DeviceTimes> span() const;

  /// Call this before the scheduler has `job`. That job then does not start if this one is stopped, now or later.
  void add_dependant(const std::shared_ptr<JobState>& job, Dependency dependency);

  /// Whether a job that came to depend on this one now would be stopped.
  bool stops(Dependency dependency) const;

  /// Records that the program has learnt of its failure, if there was one.
  void acknowledge();

  // For the dispatch thread.

  /// Whether it may yet be stopped by the job in front of it, whose end it must then wait for.
  bool is_dependent() const { return is_dependent_; }
  Stop stop() const;

  bool is_paused() const;
  bool is_cancelled() const;

  /// The time limit, if the time of the slices so far plus `running` exceeds it.
  std::optional<Duration> exceeded_limit(Duration running = {}) const;

  /// Changes the order of the groups, or a local size that clslice chose. No group may have been started.
  void reshape(const Geometry& geometry);

  /// Marks a slice and the next `groups` as on the device, unless the job has just been paused or cancelled.
  bool try_start_slice(Count groups);

  /// Undoes try_start_slice(), because the driver refused the enqueue.
  void undo_start(Count groups);

  /// There is no `result` for a slice that failed, or followed one that did.
  void record_slice(const Outcome& outcome, const std::optional<SliceResult>& result);
  void record_whole(const std::string& reason);

  /// PoCL goes on using a failed event after it has dropped its own reference. So a failed marker lives as long as the
  /// job, as the event of a plain launch would.
  void keep_failed_marker(EventHandle marker) { failed_marker_ = std::move(marker); }

  /// The outcome is visible before `release` frees the program's queue, and waiters wake only after the callbacks. A
  /// job that has failed while a slice is still running is ended again after that slice, with the same error.
  void end(std::optional<Error> error, const std::function<void()>& release);

 private:
  /// One stop, shared by all the jobs that it has reached.
  struct Cause {
    Stop stop;
    bool is_known;  ///< To the program.
  };

  /// Allocated separately, since few jobs have any links, and a stream may hold thousands of jobs.
  struct Links {
    std::shared_ptr<Cause> cause;
    std::vector<std::weak_ptr<JobState>> dependants;
  };

  Cause* cause() const { return links_ ? links_->cause.get() : nullptr; }
  Links& links();
  bool passes_on(Dependency dependency) const;
  std::vector<std::shared_ptr<JobState>> spread(Cause new_cause);
  void cancel_alone();
  Statistics& recorded_statistics();

  const EventHandle gate_;
  const std::shared_ptr<SchedulerLink> scheduler_;
  EventHandle failed_marker_;  // Never read, so it needs no lock.

  // One lock for all jobs guards these two, so that a stop reaches every dependant at once.
  std::unique_ptr<Links> links_;
  bool is_over_ = false;

  bool is_dependent_ = false;  // Set before the scheduler has the job.

  mutable std::mutex mutex_;  // Guards the rest.
  mutable std::condition_variable settled_;
  bool is_paused_ = false;
  bool is_cancelled_ = false;
  bool has_ended_ = false;
  bool is_settled_ = false;
  std::thread::id ending_thread_;
  Geometry geometry_;
  Count finished_ = 0;  // The positions below this have run, and those from `started_` on have not.
  Count started_ = 0;
  Count iterations_ = 0;
  double partial_groups_ = 0;
  unsigned running_slices_ = 0;
  Duration time_limit_ = Duration::max();
  Duration time_used_{};
  std::unique_ptr<Statistics> statistics_;  // Null until it has run, since a stream may hold thousands of jobs.
  std::optional<DeviceTimes> span_;
  std::optional<Error> error_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace clslice
