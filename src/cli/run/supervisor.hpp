#pragma once

#include <optional>

#include "cli/run/child.hpp"
#include "cli/run/watch.hpp"

namespace clslice::cli {

/// How `clslice run` should end: by a signal if that is not 0, else with a status.
struct Ending {
  int status = 0;
  int signal = 0;
};

/// Waits for the program, and steps in where a slice does not return.
class Supervisor {
 public:
  static constexpr int exit_hung = 124;

  Supervisor(Child& child, Watch& watch, std::optional<Duration> hang_timeout)
      : child_(child), watch_(watch), hang_timeout_(hang_timeout) {}

  /// With `waits_for_all`, also for the processes that the program leaves running, unless a signal asks us to end.
  Ending wait(bool waits_for_all);

 private:
  bool has_left_some_running();

  /// Returns whether this Ctrl-C is the second for a stuck slice.
  bool interrupt(Time now);
  void name_stuck_slices();
  bool is_still_stuck() const;

  Ending end_hung(const Watch::Running& hung);
  Ending abandon();

  /// Signals the program and each process of it that uses OpenCL, and says whether all ended within `patience`.
  bool end_all(int signal, Duration patience);
  void say_that_it_remains() const;

  Child& child_;
  Watch& watch_;
  const std::optional<Duration> hang_timeout_;

  std::optional<Time> interrupted_;
  std::vector<Watch::Running> named_;
  std::vector<pid_t> targets_;
  std::vector<pid_t> left_running_;
};

}  // namespace clslice::cli
