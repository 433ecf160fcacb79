#include "probe/driver_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/errors.hpp"

namespace clslice {

DriverProcess::DriverProcess(const std::function<void()>& body) {
  int ends[2] = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) process_ = fork();
  const int error = errno;
  if (process_ == 0) {
    close(ends[0]);
    dup2(ends[1], channel);
    fcntl(channel, F_SETFD, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    try {
      body();
    } catch (...) {
      _exit(1);  // It must not unwind into its copy of the parent.
    }
    _exit(0);
  }
  close(ends[1]);
  socket_ = ends[0];
  if (process_ > 0) return;
  close(socket_);
  throw failure(0, "cannot start a process: {}", std::strerror(error));
}

DriverProcess::~DriverProcess() {
  close(socket_);
  if (process_ <= 0) return;
  kill(process_, SIGKILL);
  // A child that is stuck inside a kernel driver cannot be killed, and must not block us too.
  for (int tries = 0; tries < 200 && waitpid(process_, nullptr, WNOHANG) == 0; ++tries) usleep(5000);
}

void DriverProcess::prompt(const std::string& line) const {
  send(socket_, (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
}

void DriverProcess::signal(int number) const {
  if (process_ > 0) kill(process_, number);
}

std::string DriverProcess::read_line(Duration patience) {
  while (unread_.find('\n') == std::string::npos) {
    pollfd readable{socket_, POLLIN, 0};
    const int ready = poll(&readable, 1, static_cast<int>(patience.count()));
    if (ready == 0) throw failure(0, "it did not answer within {:g} s", patience.count() / 1000);
    char bytes[4096];
    const ssize_t count = ready > 0 ? read(socket_, bytes, sizeof bytes) : -1;
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw failure(0, "{}", reap());
    unread_.append(bytes, static_cast<std::size_t>(count));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string DriverProcess::reap() {
  int status = 0;
  if (process_ <= 0 || waitpid(std::exchange(process_, -1), &status, 0) < 0) return "it has ended";
  return WIFSIGNALED(status) ? fmt::format("it crashed ({})", strsignal(WTERMSIG(status)))
                             : fmt::format("it exited with status {}", WEXITSTATUS(status));
}

}  // namespace clslice
