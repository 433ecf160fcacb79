#include "api/resident_worker.hpp"

namespace clslice {

TaskTicket ResidentWorker::push(const void* record, std::size_t bytes) {
  bool must_wait = false;
  const auto start = [&] {
    auto job = std::make_shared<JobState>(Geometry{}, EventHandle{}, device_.scheduler.link());
    device_.scheduler.add(nullptr,
                          std::make_shared<HeldCommand>(device_.setup, TaskWork::request_for(work_), job, Place{}),
                          {work_->spec.priority});
    // Such a driver is not thread-safe, so the caller's next call must not overlap our launch.
    must_wait = device_.setup.profile.flush_blocks && runtime_.may_wait();
  };
  const TaskTicket ticket = work_->push(record, bytes, std::cref(start));
  if (must_wait) work_->wait_until_idle();
  return ticket;
}

}  // namespace clslice
