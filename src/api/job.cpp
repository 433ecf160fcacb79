#include "clslice/job.hpp"

#include "command/job_state.hpp"
#include "scheduler/waiting.hpp"

namespace clslice {

JobState& Job::state() const {
  state_->check_process();
  return *state_;
}

void Job::wait() const { wait_for(Duration::max()); }

bool Job::wait_for(Duration timeout) const {
  if (!state().wait_until(deadline_after(timeout))) return false;
  if (const std::optional<Error> failure = error()) throw Error(*failure);
  return true;
}

cl_event Job::raw_event() const { return state().gate(); }

void Job::on_end(std::function<void(const Job&)> callback) const {
  // The copy makes a cycle, which the job's end breaks.
  state().on_end([job = *this, callback = std::move(callback)] { callback(job); });
}

void Job::pause() const { state().set_paused(true); }
void Job::resume() const { state().set_paused(false); }
void Job::cancel() const { state().cancel(); }

void Job::set_time_limit(Duration limit) const { state().set_time_limit(limit); }

JobStatus Job::status() const {
  const JobStatus status = state().status();
  if (status == JobStatus::failed) state().acknowledge();
  return status;
}

Progress Job::progress() const { return state().progress(); }
Statistics Job::statistics() const { return state().statistics(); }

std::optional<Error> Job::error() const { return status() == JobStatus::failed ? state().error() : std::nullopt; }

GroupStatus Job::group_status(std::size_t x, std::size_t y, std::size_t z) const {
  return state().group_status({x, y, z});
}

}  // namespace clslice
