#pragma once

#include <map>
#include <unordered_map>

#include "driver/gate.hpp"
#include "intake/queue_jobs.hpp"

namespace clslice {

/// A dispatcher's jobs, by queue and by event. It does not see queues or events being released, so it drops the entries
/// that no longer matter whenever it has doubled in size. Thread-safe.
class SubmittedJobs {
 public:
  /// With `cascades` the queue is retained until it is forgotten. Otherwise a new queue at the same address would
  /// inherit a failure that the program never asked about.
  std::shared_ptr<QueueJobs> of(cl_command_queue queue, bool cascades = false);

  /// From now on the job's event names it.
  void add(const std::shared_ptr<JobState>& job);

  /// The jobs that `events` name, of those that were added. One that has completed may be left out.
  Jobs named_by(EventList events);

 private:
  struct KnownQueue {
    std::shared_ptr<QueueJobs> jobs;
    QueueHandle retained;

    bool is_needless() const;
  };

  std::mutex mutex_;
  std::map<cl_command_queue, KnownQueue> queues_;
  std::size_t pruned_queues_ = 0;
  std::unordered_map<cl_event, std::shared_ptr<JobState>> by_event_;  // A job holds its event, so no key is stale.
  std::size_t pruned_events_ = 0;
};

}  // namespace clslice
