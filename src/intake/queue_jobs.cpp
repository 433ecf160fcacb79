#include "intake/queue_jobs.hpp"

#include <algorithm>

namespace clslice {
namespace {

bool is_gone_or_ended(const std::weak_ptr<JobState>& weak) {
  const std::shared_ptr<JobState> job = weak.lock();
  return !job || job->has_ended();
}

}  // namespace

// Even a weak reference keeps a job's memory.
void QueueJobs::drop_ended() {
  while (!jobs_.empty() && is_gone_or_ended(jobs_.back())) jobs_.pop_back();
  pruned_size_ = std::min(pruned_size_, jobs_.size());
  if (jobs_.size() > 2 * pruned_size_) {
    jobs_.erase(std::remove_if(jobs_.begin(), jobs_.end(), is_gone_or_ended), jobs_.end());
    pruned_size_ = jobs_.size();
  }
  if (jobs_.empty()) jobs_.shrink_to_fit();
}

void QueueJobs::add(const std::shared_ptr<JobState>& job, bool follows_last) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<JobState> before = last_ || jobs_.empty() ? last_ : jobs_.back().lock();
  if (follows_last && before) before->add_dependant(job, JobState::Dependency::order);
  drop_ended();
  jobs_.push_back(job);
  last_ = follows_last ? job : nullptr;
}

// Newest first, so that no job starts because the one in front of it has just ended.
void QueueJobs::cancel_all() {
  const std::lock_guard lock(mutex_);
  for (auto weak = jobs_.rbegin(); weak != jobs_.rend(); ++weak) {
    if (const std::shared_ptr<JobState> job = weak->lock()) job->cancel();
  }
  if (last_) last_->acknowledge();
}

void QueueJobs::acknowledge() {
  const std::lock_guard lock(mutex_);
  drop_ended();
  if (last_) last_->acknowledge();
}

bool QueueJobs::is_unsettled() const {
  const std::lock_guard lock(mutex_);
  return (!jobs_.empty() && !is_gone_or_ended(jobs_.back())) || (last_ && last_->stops(JobState::Dependency::order));
}

bool QueueJobs::have_all_ended() const {
  const std::lock_guard lock(mutex_);
  return std::all_of(jobs_.rbegin(), jobs_.rend(), is_gone_or_ended);
}

}  // namespace clslice
