#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "clslice/duration.hpp"

namespace clslice {

/// A child process that calls a driver for us, so that a crash or hang in the driver becomes an ordinary error here.
class DriverProcess {
 public:
  /// The child's end of the socket between the two.
  static constexpr int channel = 3;

  /// Forks, runs `body`, and exits. The child's stdout goes to stderr, since drivers print there. Once there are
  /// threads, `body` may only exec. Throws Error.
  explicit DriverProcess(const std::function<void()>& body);
  ~DriverProcess();

  DriverProcess(const DriverProcess&) = delete;
  DriverProcess& operator=(const DriverProcess&) = delete;

  /// One line. If the child has gone, the next read says so.
  void prompt(const std::string& line = "") const;

  void signal(int number) const;

  /// Throws an Error that says what became of the child, such as "it crashed (Aborted)".
  std::string read_line(Duration patience);

 private:
  std::string reap();

  pid_t process_ = -1;
  int socket_ = -1;
  std::string unread_;
};

}  // namespace clslice
