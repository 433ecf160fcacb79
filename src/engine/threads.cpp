#include "engine/threads.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <csignal>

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
  changed_.notify_one();
}

void BuildThread::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
  tasks_.clear();
}

void BuildThread::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !tasks_.empty(); });
    if (is_stopping_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace clslice
