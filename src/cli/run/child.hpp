// The program under `clslice run`, and the signals that are meant for it.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "clslice/duration.hpp"

namespace clslice::cli {

/// The program stays in our process group, with our terminal, so that job control treats the two as one.
/// For a process with one thread. It leaves the signals that it passes on blocked.
class Child {
 public:
  /// Starts the program with this process's environment, searching PATH as a shell does. Throws Error.
  explicit Child(const std::vector<std::string>& words);

  /// The errno with which the program could not be started, or 0.
  int start_error() const { return start_error_; }

  pid_t pid() const { return pid_; }

  /// Waits for a signal, for the program's end or for `timeout`, and returns the signal or 0. The program has it too.
  int relay_signal(Duration timeout);

  /// As waitpid gives it. Empty while the program runs.
  std::optional<int> wait_status();

  /// Once the program has ended: the processes that it started and left running, without their own children.
  std::vector<pid_t> left_running();

 private:
  [[noreturn]] void become(char* const* arguments, pid_t parent, int error_pipe) const;

  sigset_t relayed_{};
  sigset_t original_mask_{};
  struct sigaction original_child_action_ {};
  std::vector<pid_t> earlier_children_;  // Of a shell that replaced itself with this process.
  pid_t pid_ = -1;
  int start_error_ = 0;
  std::optional<int> wait_status_;
};

/// Ends this process by that signal, so that a shell sees what it would have seen of the program.
[[noreturn]] void end_by_signal(int signal);

/// Stopped, as by Ctrl-Z or a debugger.
bool is_stopped(pid_t pid);

/// As ps shows it. Empty if there is no such process.
std::string command_name(pid_t pid);

/// 0 if there is no such process.
pid_t parent_of(pid_t pid);

/// Whether any part of the process remains, even if only a thread that is stuck in the driver.
bool still_exists(pid_t pid);

}  // namespace clslice::cli
