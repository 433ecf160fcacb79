// The keeper is a process that stands between the host program and a helper program that the host must not notice.
//
// A child that is cloned with no exit signal raises no SIGCHLD, and wait() ignores it. But exec undoes that, so such a
// child cannot itself be the helper. It acts as the helper's parent instead, until it has reaped the helper.
//
// The keeper shares the host's memory, but has its own descriptors. So it does all the input and output itself,
// directly from and to the caller's buffers, and the host holds no pipe that it could close, leak to a child, or get a
// SIGPIPE from.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clslice {

/// All that a keeper reads and writes. Until it has ended, nobody else may touch it.
struct KeeperJob {
  enum class Ending { keeper_killed, not_started, ended, stopped, out_of_time, too_much_output };

  const char* program = nullptr;
  const char* input = nullptr;
  std::size_t input_size = 0;
  char* output = nullptr;
  std::size_t output_capacity = 0;  ///< Output that fills it is treated as too long.
  std::uint64_t memory_bytes = 0;
  std::int64_t most_nanoseconds = 0;
  const std::atomic<bool>* stop = nullptr;
  long host = 0;

  Ending ending = Ending::keeper_killed;
  int start_error = 0;  ///< An errno, for not_started.
  int wait_status = 0;
  std::size_t output_size = 0;
  std::array<char, 400> complaint{};  ///< The start of its stderr.
  std::size_t complaint_size = 0;
};

/// Returns once the keeper has ended and has been reaped.
void run_keeper(KeeperJob& job);

}  // namespace clslice
