#include "engine/threads.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <csignal>
#include <utility>

namespace clslice {

std::thread start_guest_thread(const char* name, std::function<void()> body) {
  // The mask is inherited, so setting it around the start leaves no moment in which the thread could take a signal.
  struct SignalsBlocked {
    sigset_t previous{};
    SignalsBlocked() {
      sigset_t blocked;
      sigfillset(&blocked);
      for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
      pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }
  } const blocked;

  return std::thread([name, body = std::move(body)] {
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_TIMERSLACK, 1000UL);  // In nanoseconds. The default would add 50 us to every sleep.
    body();
  });
}

void BuildThread::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (is_stopping_) return;
  if (!thread_.joinable()) thread_ = start_guest_thread("clslice-build", [this] { run(); });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void BuildThread::set_held(bool is_held) {
  std::unique_lock lock(mutex_);
  is_held_ = is_held;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !is_held_ || !is_busy_; });
}

void BuildThread::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  tasks_.clear();
}

void BuildThread::run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return is_stopping_ || (!is_held_ && !tasks_.empty()); });
    if (is_stopping_) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    is_busy_ = true;
    lock.unlock();
    std::exchange(task, {})();  // What it holds goes with it, outside the lock.
    lock.lock();
    is_busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace clslice
