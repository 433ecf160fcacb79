#include "scheduler/process.hpp"

#include <pthread.h>

#include <atomic>

#include "core/errors.hpp"

namespace clslice {
namespace {

/// How many forks lie between this process and the one that first used clslice. Unlike getpid, reading it needs no
/// system call.
std::atomic<unsigned> fork_depth{0};

}  // namespace

Process::Process() : forks_(fork_depth) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
}

bool Process::is_this_one() const { return forks_ == fork_depth; }

void Process::check() const {
  if (is_this_one()) return;
  throw bad_input(
      "this dispatcher belongs to the parent process: neither its threads nor the OpenCL driver's survive a fork. "
      "Call exec in the child, or fork before the first OpenCL call");
}

}  // namespace clslice
