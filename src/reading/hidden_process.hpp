// Running a program from inside a host that must never notice it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clslice/duration.hpp"

namespace clslice {

struct ProcessLimits {
  Duration time{};
  std::uint64_t memory_bytes = 0;  ///< Of address space.
  std::size_t output_bytes = 0;
};

/// Runs `program` with `input` on its stdin, and returns its stdout. It blocks, and ends the program within 10 ms of
/// `stop` being set, or of the host's death. Unless the program exits with 0, it throws an Error whose text can follow
/// the program's name, such as "took over 30 s".
///
/// The host gets no SIGCHLD, no child that wait() can return, no SIGPIPE, no new descriptor and no call of its fork
/// handlers, and its memory is not copied. The program gets no argument, an empty environment, none of the host's
/// descriptors or signal settings, and no terminal. Under qemu-user, the host does get a child, and its SIGCHLD.
std::string run_hidden(const std::string& program, std::string_view input, const ProcessLimits& limits,
                       const std::atomic<bool>& stop);

}  // namespace clslice
