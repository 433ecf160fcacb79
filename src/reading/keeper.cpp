// The keeper runs in the host's memory with the calling thread's thread-local storage, and the C library does not know
// of it as a thread. So its functions take no lock, allocate nothing, and call only syscall(), which no sanitizer or
// preloaded library intercepts.

#include "reading/keeper.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <memory>
#include <new>

// glibc's other name for clone(). ThreadSanitizer takes over the usual one, and treats each call as a fork.
extern "C" int clone_directly(int (*body)(void*), void* stack, int flags, void* argument, ...) __asm__("__clone");

// A sanitizer would keep its records of these frames in the calling thread's state.
#define CLSLICE_IN_KEEPER __attribute__((no_sanitize("address", "thread", "undefined")))

namespace clslice {
namespace keeper {
namespace {

using Ending = KeeperJob::Ending;

// With all else closed, three pipes get these numbers.
enum Pipe : int { its_input, our_input, our_output, its_output, our_errors, its_errors, pipe_ends };

constexpr long check_every_ns = 10'000'000;
constexpr long check_for_exit_every_ns = 500'000;  // Once it has closed its output, and nothing is left to poll.
constexpr unsigned most_descriptors = 1U << 20U;   // The kernel's default ceiling.
constexpr std::size_t kernel_signal_set_bytes = _NSIG / 8;

struct alignas(16) Stack {
  char bytes[64U << 10U];
};

/// The keeper's frames cannot call even an inline function, so it is given plain pointers.
struct Shared {
  KeeperJob* job = nullptr;
  const volatile bool* stop = nullptr;
  char* complaint = nullptr;
  std::size_t complaint_capacity = 0;
  Stack keeper_stack;
  Stack program_stack;
};

// The C library's own structs may be wider or narrower than what these calls take on a 32-bit system.

struct KernelTime {
  long seconds;
  long nanoseconds;
};

struct KernelLimit {
  std::uint64_t soft;
  std::uint64_t hard;
};

CLSLICE_IN_KEEPER void lower_limit(int resource, std::uint64_t most) {
  KernelLimit limit{};
  if (syscall(SYS_prlimit64, 0, resource, nullptr, &limit) != 0 || limit.soft <= most) return;
  limit.soft = most;
  syscall(SYS_prlimit64, 0, resource, &limit, nullptr);
}

CLSLICE_IN_KEEPER std::int64_t nanoseconds_now() {
  KernelTime now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return std::int64_t{now.seconds} * 1'000'000'000 + now.nanoseconds;
}

/// For kernels before 5.9, as most boards have. Trying every number up to the limit could take half a second there.
CLSLICE_IN_KEEPER bool close_listed() {
  const long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
  if (folder < 0) return false;
  alignas(dirent64) char entries[2048];
  long size = 0;
  while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      at += entry->d_reclen;
      if (entry->d_name[0] == '.') continue;
      long number = 0;
      for (const char* digit = entry->d_name; *digit != '\0'; ++digit) number = number * 10 + (*digit - '0');
      if (number != folder) syscall(SYS_close, number);
    }
  }
  syscall(SYS_close, folder);
  return size == 0;
}

CLSLICE_IN_KEEPER void close_all() {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, 0U, ~0U, 0U) == 0) return;
#endif
  if (close_listed()) return;
  KernelLimit limit{};
  syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
  for (unsigned number = 0; number < limit.hard && number < most_descriptors; ++number) syscall(SYS_close, number);
}

CLSLICE_IN_KEEPER void leave_host() {
  syscall(SYS_setsid);
  syscall(SYS_prctl, PR_SET_NAME, "clslice-keeper", 0L, 0L, 0L);
  // Or else a host that is a subreaper would inherit the program's children.
  syscall(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
  const std::uint64_t default_action[8] = {};
  for (int signal = 1; signal < _NSIG; ++signal) {
    syscall(SYS_rt_sigaction, signal, default_action, nullptr, kernel_signal_set_bytes);
  }
  close_all();
}

CLSLICE_IN_KEEPER int become_program(void* argument) {
  KeeperJob& job = *static_cast<KeeperJob*>(argument);
  syscall(SYS_setpgid, 0, 0);
  syscall(SYS_prctl, PR_SET_PDEATHSIG, long{SIGKILL}, 0L, 0L, 0L);
  syscall(SYS_dup3, its_output, STDOUT_FILENO, 0);
  syscall(SYS_dup3, its_errors, STDERR_FILENO, 0);
  for (int number = STDERR_FILENO + 1; number < pipe_ends; ++number) syscall(SYS_close, number);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_AS, job.memory_bytes);
  const std::uint64_t no_signals[2] = {};
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, no_signals, nullptr, kernel_signal_set_bytes);

  const char* const arguments[] = {job.program, nullptr};
  syscall(SYS_execve, job.program, arguments, &arguments[1]);
  job.start_error = errno;
  return 1;
}

/// Its process id, or -1.
CLSLICE_IN_KEEPER int start_program(Shared& shared) {
  for (int first = 0; first < pipe_ends; first += 2) {
    int ends[2] = {};
    if (syscall(SYS_pipe2, ends, 0) != 0) return -1;
  }
  const int program = clone_directly(become_program, &shared.program_stack + 1, CLONE_VM | CLONE_VFORK | SIGCHLD,
                                     shared.job, nullptr, nullptr, nullptr);
  if (program < 0) return -1;
  syscall(SYS_close, its_input);
  syscall(SYS_close, its_output);
  syscall(SYS_close, its_errors);
  syscall(SYS_fcntl, our_input, F_SETFL, long{O_NONBLOCK});
  return program;
}

/// Reads or writes once if the pipe is ready, and closes it at its end. Returns how many bytes passed.
CLSLICE_IN_KEEPER std::size_t pass_bytes(pollfd& pipe, long call, const char* bytes, std::size_t most) {
  if (pipe.revents == 0) return 0;
  pipe.revents = 0;
  const long count = syscall(call, pipe.fd, bytes, most);
  if (count > 0) return static_cast<std::size_t>(count);
  syscall(SYS_close, pipe.fd);
  pipe.fd = -1;
  return 0;
}

/// The program is left as a zombie, so that its process group's id cannot be reused.
CLSLICE_IN_KEEPER bool has_exited(int program) {
  siginfo_t found;
  found.si_pid = 0;
  return syscall(SYS_waitid, P_PID, program, &found, WEXITED | WNOHANG | WNOWAIT, nullptr) != 0 || found.si_pid != 0;
}

CLSLICE_IN_KEEPER Ending converse(Shared& shared, int program) {
  KeeperJob& job = *shared.job;
  const std::int64_t start = nanoseconds_now();
  pollfd pipes[] = {{our_input, POLLOUT, 0}, {our_output, POLLIN, 0}, {our_errors, POLLIN, 0}};
  for (std::size_t written = 0;;) {
    // All that it wrote is in the pipes by the time that it has exited.
    const bool is_over = has_exited(program);
    KernelTime wait{0, is_over ? 0 : pipes[1].fd < 0 ? check_for_exit_every_ns : check_every_ns};
    if (syscall(SYS_ppoll, pipes, 3UL, &wait, nullptr, kernel_signal_set_bytes) == 0 && is_over) return Ending::ended;

    written += pass_bytes(pipes[0], SYS_write, job.input + written, job.input_size - written);
    job.output_size +=
        pass_bytes(pipes[1], SYS_read, job.output + job.output_size, job.output_capacity - job.output_size);
    if (const std::size_t room = shared.complaint_capacity - job.complaint_size; room > 0) {
      job.complaint_size += pass_bytes(pipes[2], SYS_read, shared.complaint + job.complaint_size, room);
    } else {
      pass_bytes(pipes[2], SYS_read, shared.program_stack.bytes, sizeof(Stack));  // It has no other use by now.
    }

    if (job.output_size == job.output_capacity) return Ending::too_much_output;
    if (*shared.stop || syscall(SYS_getppid) != job.host) return Ending::stopped;
    if (nanoseconds_now() - start > job.most_nanoseconds) return Ending::out_of_time;
  }
}

CLSLICE_IN_KEEPER int keep(void* argument) {
  Shared& shared = *static_cast<Shared*>(argument);
  KeeperJob& job = *shared.job;
  leave_host();
  const int program = start_program(shared);
  if (program < 0) {
    job.start_error = errno;
    job.ending = Ending::not_started;
    return 0;
  }

  const Ending ending = job.start_error != 0 ? Ending::not_started : converse(shared, program);
  syscall(SYS_kill, program, SIGKILL);
  syscall(SYS_kill, -program, SIGKILL);
  syscall(SYS_wait4, program, &job.wait_status, 0, nullptr);
  while (syscall(SYS_wait4, -program, nullptr, 0, nullptr) > 0) {
  }
  job.ending = job.start_error != 0 ? Ending::not_started : ending;  // qemu-user's vfork does not wait for the exec.
  return 0;
}

std::unique_ptr<Shared> share(KeeperJob& job) {
  static_assert(sizeof *job.stop == sizeof(bool));
  auto shared = std::make_unique<Shared>();
  shared->job = &job;
  shared->stop = reinterpret_cast<const volatile bool*>(job.stop);
  shared->complaint = job.complaint.data();
  shared->complaint_capacity = job.complaint.size();
  job.host = syscall(SYS_getpid);  // This also binds the symbol, which the keeper must not be the first to do.
  return shared;
}

/// Returns the keeper's process id, or -1. It starts with all signals blocked, so none of the host's handlers can run
/// in it.
int start_keeper(Shared& shared, int flags, std::atomic<int>* is_alive) {
  sigset_t all;
  sigset_t host_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &host_mask);
  const int process = clone_directly(keep, &shared.keeper_stack + 1, flags, &shared, nullptr, nullptr, is_alive);
  if (process < 0) {
    shared.job->start_error = errno;
    shared.job->ending = Ending::not_started;
  }
  pthread_sigmask(SIG_SETMASK, &host_mask, nullptr);
  return process;
}

/// qemu-user knows only threads and forks. So there the keeper is a fork, whose end the host can notice, and it works
/// on a copy of the job in shared memory.
void run_forked(KeeperJob& job) {
  struct Copy {
    KeeperJob job;
    std::atomic<bool> stop{false};
  };
  const std::size_t bytes = sizeof(Copy) + job.output_capacity;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return;
  const auto unmap = [bytes](Copy* mapping) { munmap(mapping, bytes); };
  const std::unique_ptr<Copy, decltype(unmap)> copy(new (room) Copy{job}, unmap);
  copy->job.output = static_cast<char*>(room) + sizeof(Copy);
  copy->job.stop = &copy->stop;
  copy->job.ending = Ending::keeper_killed;
  copy->job.start_error = 0;

  const int process = start_keeper(*share(copy->job), SIGCHLD, nullptr);
  while (process > 0 && syscall(SYS_wait4, process, nullptr, WNOHANG, nullptr) == 0) {
    copy->stop = job.stop->load();
    KernelTime nap{0, check_every_ns};
    syscall(SYS_ppoll, nullptr, 0UL, &nap, nullptr, kernel_signal_set_bytes);
  }

  std::memcpy(job.output, copy->job.output, copy->job.output_size);
  copy->job.output = job.output;
  copy->job.stop = job.stop;
  job = copy->job;
}

}  // namespace
}  // namespace keeper

void run_keeper(KeeperJob& job) {
  // The kernel clears `is_alive` when the keeper no longer uses our memory. It is untraced, or a debugger of the host
  // would mistake it for a thread.
  const auto shared = keeper::share(job);
  std::atomic<int> is_alive{1};
  const int process = keeper::start_keeper(*shared, CLONE_VM | CLONE_CHILD_CLEARTID | CLONE_UNTRACED, &is_alive);
  if (process < 0) {
    if (job.start_error == EINVAL) keeper::run_forked(job);
    return;
  }

  // While the keeper lives it shares our errno, so this wait does not read it. Neither wait can be cancelled.
  while (is_alive != 0) syscall(SYS_futex, &is_alive, FUTEX_WAIT, 1, nullptr, nullptr, 0);
  while (syscall(SYS_wait4, process, nullptr, __WCLONE, nullptr) < 0 && errno == EINTR) {
  }
}

}  // namespace clslice

#undef CLSLICE_IN_KEEPER
