#include "bench/interrupt.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

namespace clslice::bench {
namespace {

constexpr int interrupted_status = 128 + SIGINT;

// A job that is waiting for a compiler has nothing on the device, and is not worth waiting for.
constexpr Duration longest_wait_for_slice{250};

struct LiveJobs {
  std::mutex mutex;  // Once SIGINT has come, it is held until the process ends.
  std::deque<Job> oldest_first;

  void forget_ended() {
    const auto has_ended = [](JobStatus status) {
      return status == JobStatus::completed || status == JobStatus::cancelled || status == JobStatus::failed;
    };
    while (!oldest_first.empty() && has_ended(oldest_first.front().status())) oldest_first.pop_front();
  }
};

// Never destroyed: the signal may come while the process is exiting.
LiveJobs& live_jobs() {
  static auto* const jobs = new LiveJobs;
  return *jobs;
}

[[noreturn]] void cancel_and_exit() {
  LiveJobs& jobs = live_jobs();
  jobs.mutex.lock();
  // Newest first, or cancelling one job would start the next.
  for (auto job = jobs.oldest_first.rbegin(); job != jobs.oldest_first.rend(); ++job) job->cancel();
  jobs.forget_ended();
  try {
    if (!jobs.oldest_first.empty()) jobs.oldest_first.front().wait_for(longest_wait_for_slice);
  } catch (const Error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  std::fputs(isatty(STDERR_FILENO) != 0 ? "\ninterrupted\n" : "interrupted\n", stderr);
  std::_Exit(interrupted_status);
}

}  // namespace

void exit_on_interrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int received = 0;
    if (sigwait(&signals, &received) == 0) cancel_and_exit();
  }).detach();
}

void cancel_on_interrupt(const Job& job) {
  LiveJobs& jobs = live_jobs();
  const std::lock_guard lock(jobs.mutex);
  jobs.forget_ended();
  jobs.oldest_first.push_back(job);
}

void halt_if_interrupted() {
  LiveJobs& jobs = live_jobs();
  const std::lock_guard lock(jobs.mutex);
  jobs.forget_ended();
}

}  // namespace clslice::bench
