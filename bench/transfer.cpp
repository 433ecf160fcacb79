#include "bench/transfer.hpp"

#include <algorithm>
#include <functional>
#include <string>

namespace clslice::bench {

void poison(const Rig& rig, const cl::Buffer& buffer) {
  const std::size_t size = buffer.getInfo<CL_MEM_SIZE>();
  std::string ones(std::min(size, transfer_bytes), '\xff');
  // OpenCL 1.1 has no fill command.
  const cl::Buffer pattern(rig.context, CL_MEM_COPY_HOST_PTR, ones.size(), ones.data());
  for (std::size_t offset = 0; offset < size; offset += ones.size()) {
    rig.whole_queue.enqueueCopyBuffer(pattern, buffer, 0, offset, std::min(ones.size(), size - offset));
    rig.whole_queue.finish();
  }
}

std::size_t digest(const Rig& rig, const cl::Buffer& buffer) {
  const std::size_t size = buffer.getInfo<CL_MEM_SIZE>();
  const std::hash<std::string> hash;
  std::string piece;
  std::string piece_hashes;
  for (std::size_t offset = 0; offset < size; offset += piece.size()) {
    piece.resize(std::min(transfer_bytes, size - offset));
    rig.whole_queue.enqueueReadBuffer(buffer, CL_TRUE, offset, piece.size(), piece.data());
    piece_hashes += std::to_string(hash(piece)) + ' ';
  }
  return hash(piece_hashes);
}

}  // namespace clslice::bench
