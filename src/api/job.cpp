#include "clslice/job.hpp"

#include "engine/job_state.hpp"

namespace clslice {

JobState& Job::state() const {
  state_->check_process();
  return *state_;
}

void Job::wait() const { wait_for(Duration::max()); }

bool Job::wait_for(Duration timeout) const {
  using Clock = std::chrono::steady_clock;
  // A time-out of years means none, and would overflow the clock.
  constexpr Duration longest_timeout = std::chrono::hours(24 * 3650);
  std::optional<Clock::time_point> deadline;
  if (timeout < longest_timeout) {
    deadline = Clock::now() + std::chrono::ceil<Clock::duration>(std::max(timeout, Duration{}));
  }
  if (!state().wait_until(deadline)) return false;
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

JobStatus Job::status() const { return state().status(); }
Progress Job::progress() const { return state().progress(); }
Statistics Job::statistics() const { return state().statistics(); }
std::optional<Error> Job::error() const { return state().error(); }

GroupStatus Job::group_status(std::size_t x, std::size_t y, std::size_t z) const {
  return state().group_status({x, y, z});
}

}  // namespace clslice
