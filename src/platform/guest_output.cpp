#include "platform/guest_output.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace clslice {
namespace {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

sigset_t pending_signals() {
  sigset_t pending;
  sigpending(&pending);
  return pending;
}

/// Removes a blocked signal that a write has made pending for this thread.
void withdraw_signal(int signal, const sigset_t& pending_before) {
  const sigset_t wanted = signal_set({signal});
  const timespec no_wait{};
  while (sigtimedwait(&wanted, nullptr, &no_wait) < 0 && errno == EINTR) {
  }
  // A signal that the host already had pending for this thread has merged with ours, so it is raised again.
  const sigset_t pending = pending_signals();
  if (sigismember(&pending_before, signal) == 1 && sigismember(&pending, signal) == 0) raise(signal);
}

}  // namespace

int write_without_signals(int descriptor, std::string_view bytes) noexcept {
  const sigset_t blocked = signal_set({SIGPIPE, SIGXFSZ});
  sigset_t host_mask;
  pthread_sigmask(SIG_BLOCK, &blocked, &host_mask);
  const sigset_t pending_before = pending_signals();

  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    if (count == 0) error = EIO;
    if (count < 0 && errno != EINTR) error = errno;
  }

  if (error == EPIPE) withdraw_signal(SIGPIPE, pending_before);
  if (error == EFBIG) withdraw_signal(SIGXFSZ, pending_before);
  pthread_sigmask(SIG_SETMASK, &host_mask, nullptr);
  return error;
}

void print_to_stderr(std::string_view text) noexcept {
  const int host_errno = errno;
  write_without_signals(STDERR_FILENO, text);
  errno = host_errno;
}

}  // namespace clslice
