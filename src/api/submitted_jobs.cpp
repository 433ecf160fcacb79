#include "api/submitted_jobs.hpp"

#include "driver/query.hpp"

namespace clslice {
namespace {

template <class Map, class Condition>
void prune_if_doubled(Map& map, std::size_t& pruned_size, const Condition& is_needless) {
  if (map.size() <= 2 * pruned_size) return;
  for (auto entry = map.begin(); entry != map.end();) entry = is_needless(entry->second) ? map.erase(entry) : ++entry;
  pruned_size = map.size();
}

/// A job that was stopped matters for as long as the program can put its event in a wait list.
bool can_stop_no_job(const std::shared_ptr<JobState>& job) {
  if (!job->has_ended()) return false;
  return !job->stops(JobState::Dependency::event) ||
         (job.use_count() == 1 &&
          try_query<cl_uint>(driver().clGetEventInfo, job->gate(), CL_EVENT_REFERENCE_COUNT) == 1U);
}

}  // namespace

// Some drivers finish a queue in its last release, so that must not come before its jobs have ended.
bool SubmittedJobs::KnownQueue::is_needless() const {
  if (jobs.use_count() != 1 || !jobs->have_all_ended()) return false;
  if (!jobs->is_unsettled()) return true;
  return retained && try_query<cl_uint>(driver().clGetCommandQueueInfo, retained.get(), CL_QUEUE_REFERENCE_COUNT) == 1U;
}

std::shared_ptr<QueueJobs> SubmittedJobs::of(cl_command_queue queue, bool cascades) {
  const std::lock_guard lock(mutex_);
  auto known = queues_.find(queue);
  if (known == queues_.end()) {
    prune_if_doubled(queues_, pruned_queues_, [](const KnownQueue& other) { return other.is_needless(); });
    known = queues_.emplace(queue, KnownQueue{std::make_shared<QueueJobs>(), {}}).first;
  }
  if (cascades && !known->second.retained) known->second.retained = QueueHandle::retain(queue);
  return known->second.jobs;
}

void SubmittedJobs::add(const std::shared_ptr<JobState>& job) {
  const std::lock_guard lock(mutex_);
  prune_if_doubled(by_event_, pruned_events_, can_stop_no_job);
  by_event_.emplace(job->gate(), job);
}

Jobs SubmittedJobs::named_by(EventList events) {
  const std::lock_guard lock(mutex_);
  Jobs jobs;
  for (cl_event event : events) {
    if (const auto known = by_event_.find(event); known != by_event_.end()) jobs.push_back(known->second);
  }
  return jobs;
}

}  // namespace clslice
