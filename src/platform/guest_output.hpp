// Writing from inside a host program, which would be killed by a signal that our write raised.
#pragma once

#include <string_view>

namespace clslice {

/// Writes all of `bytes`, and returns 0, or else the errno of the write that failed. It neither raises SIGPIPE or
/// SIGXFSZ nor leaves one pending, and it leaves the handlers and the thread's mask as they were.
int write_without_signals(int descriptor, std::string_view bytes) noexcept;

/// The same for stderr, and it preserves errno. What cannot be written is dropped. It bypasses the host's stdio stream,
/// whose buffer might be flushed later, with the signals unblocked.
void print_to_stderr(std::string_view text) noexcept;

}  // namespace clslice
