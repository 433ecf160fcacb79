#include "cli/run/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "core/errors.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"

namespace clslice::cli {
namespace {

std::filesystem::path process_folder(pid_t pid) { return "/proc/" + std::to_string(pid); }

/// The letter that ps shows, the parent's id, and so on. The letter is 'X' if there is no such process.
std::string fields_after_name(pid_t pid) {
  const std::string fields = read_attribute(process_folder(pid) / "stat").value_or("");
  const std::size_t name_end = fields.rfind(") ");
  return name_end != std::string::npos ? fields.substr(name_end + 2) : "X 0";
}

char state_of(pid_t pid) { return fields_after_name(pid)[0]; }

std::vector<pid_t> living_children() {
  std::vector<pid_t> children;
  if (siginfo_t any{}; waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return children;
  for (const std::filesystem::path& entry : entries_of("/proc")) {
    const std::string name = entry.filename();
    pid_t pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    if (pid > 0 && parent_of(pid) == getpid() && still_exists(pid)) children.push_back(pid);
  }
  return children;
}

}  // namespace

Child::Child(const std::vector<std::string>& words) : earlier_children_(living_children()) {
  // What a launcher leaves in the background then becomes our child, and so can be found.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = const_cast<char*>(words[index].c_str());

  sigemptyset(&relayed_);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCONT, SIGCHLD}) {
    sigaddset(&relayed_, signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&relayed_, signal);
  sigset_t blocked = relayed_;
  sigaddset(&blocked, SIGPIPE);  // A closed stderr must not cost the report, or the exit status.
  sigprocmask(SIG_BLOCK, &blocked, &original_mask_);
  const struct sigaction default_action {};  // If SIGCHLD came to us ignored, there would be no status to wait for.
  sigaction(SIGCHLD, &default_action, &original_child_action_);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure(0, "cannot make a pipe: {}", std::strerror(errno));
  const Descriptor reading(ends[0]);
  {
    const Descriptor writing(ends[1]);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw failure(0, "cannot start a process: {}", std::strerror(errno));
    if (pid_ == 0) become(arguments.data(), parent, writing.get());
  }
  if (read(reading.get(), &start_error_, sizeof start_error_) > 0) waitpid(pid_, nullptr, 0);
}

void Child::become(char* const* arguments, pid_t parent, int error_pipe) const {
  // SIGKILL is the one signal that cannot be passed on.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
  execvp(arguments[0], arguments);
  const int error = errno;
  _exit(write(error_pipe, &error, sizeof error) < 0 ? 126 : 127);
}

int Child::relay_signal(Duration timeout) {
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(timeout).count();
  const timespec wait{static_cast<time_t>(nanoseconds / std::nano::den),
                      static_cast<long>(nanoseconds % std::nano::den)};
  siginfo_t sent{};
  const int signal = sigtimedwait(&relayed_, &sent, &wait);
  if (signal < 0 || signal == SIGCHLD) return 0;

  // The terminal signals the whole group. Its hang-up goes to the session's leader alone.
  const bool is_from_terminal =
      sent.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT || signal == SIGWINCH);
  const bool has_it_already = is_from_terminal ? getpgid(pid_) == getpgrp() : sent.si_pid == pid_;
  if (!has_it_already && !wait_status_) kill(pid_, signal);
  return signal;
}

std::optional<int> Child::wait_status() {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == pid_ && !wait_status_) wait_status_ = status;
  }
  return wait_status_;
}

std::vector<pid_t> Child::left_running() {
  // The keeper of clslice-compiler outlives its program for a moment.
  const auto is_not_the_programs = [&](pid_t pid) {
    const std::string name = command_name(pid);
    return name.empty() || name == "clslice-keeper" || name == "clslice-compile" || pid == pid_ ||
           std::count(earlier_children_.begin(), earlier_children_.end(), pid) != 0;
  };
  // A child that forks and ends during a search can hide its own child from that search.
  for (;;) {
    wait_status();
    std::vector<pid_t> left = living_children();
    left.erase(std::remove_if(left.begin(), left.end(), is_not_the_programs), left.end());
    siginfo_t ended{};
    if (!left.empty() || waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return left;
  }
}

void end_by_signal(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // Our core would replace the program's.
  std::signal(signal, SIG_DFL);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);  // A container's first process cannot signal itself.
}

bool is_stopped(pid_t pid) {
  const char state = state_of(pid);
  return state == 'T' || state == 't';
}

std::string command_name(pid_t pid) { return read_attribute(process_folder(pid) / "comm").value_or(""); }

pid_t parent_of(pid_t pid) { return std::stoi(fields_after_name(pid).substr(1)); }

bool still_exists(pid_t pid) {
  const char state = state_of(pid);
  return state != 'X' && (state != 'Z' || entries_of(process_folder(pid) / "task").size() > 1);
}

}  // namespace clslice::cli
