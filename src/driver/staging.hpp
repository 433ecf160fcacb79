#pragma once

#include <cstddef>

#include "driver/handle.hpp"

namespace clslice {

/// If `contents` is null, the buffer's contents are undefined. Throws Error.
MemoryHandle make_buffer(cl_context context, std::size_t bytes, const void* contents = nullptr);

/// Host memory for transfers that must not block. The driver allocates it, because a transfer to other memory may be
/// synchronous, and because the driver then keeps it alive for as long as a transfer is pending.
class Staging {
 public:
  /// It is mapped, and in the end unmapped, through `queue`. Throws Error.
  Staging(QueueHandle queue, std::size_t bytes);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// The memory is for the host's use once this has completed.
  cl_event mapping() const { return mapping_.get(); }

  /// Aligned for any OpenCL type.
  std::byte* data() const { return data_; }

  /// Enqueues a copy of the start of `buffer` to data() + `offset`, and flushes. Throws Error.
  EventHandle read(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) const;

  /// The same copy in the other direction, without the flush.
  void write(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) const;

 private:
  QueueHandle queue_;
  MemoryHandle memory_;
  EventHandle mapping_;
  std::byte* data_ = nullptr;
};

}  // namespace clslice
