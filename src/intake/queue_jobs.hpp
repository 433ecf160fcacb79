#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "command/job_state.hpp"

namespace clslice {

using Jobs = std::vector<std::shared_ptr<JobState>>;

/// The jobs of one of the program's queues, so that they can be cancelled together, and each can be made to depend on
/// the one before it. Thread-safe. Only the jobs' own locks are taken under its lock.
class QueueJobs {
 public:
  /// In the queue's order. With `follows_last`, the job depends on the one that was added before it.
  void add(const std::shared_ptr<JobState>& job, bool follows_last);

  void cancel_all();

  /// After a blocking call, by which the program has learnt of any failure in the queue so far.
  void acknowledge();

  /// Whether the last job has yet to end, or would stop a job that followed it.
  bool is_unsettled() const;

  bool have_all_ended() const;

 private:
  void drop_ended();

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<JobState>> jobs_;  // Oldest first. Some have ended.
  std::size_t pruned_size_ = 0;

  // Kept if it was added with `follows_last`, since its failure must outlive the program's handles to it.
  std::shared_ptr<JobState> last_;
};

}  // namespace clslice
