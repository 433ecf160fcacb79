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
  constexpr std::size_t items = 4096;
  constexpr std::size_t piece_words = transfer_bytes / sizeof(cl_uint);
  const std::size_t words = buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint);
  std::string hashes(items * sizeof(cl_uint), '\0');
  const cl::Buffer sums(rig.context, CL_MEM_COPY_HOST_PTR, hashes.size(), hashes.data());
  cl::Kernel kernel = rig.digest_kernel;
  kernel.setArg(0, buffer);
  kernel.setArg(3, sums);
  for (std::size_t first = 0; first < words; first += piece_words) {
    kernel.setArg(1, static_cast<cl_uint>(first));
    kernel.setArg(2, static_cast<cl_uint>(std::min(first + piece_words, words)));
    rig.whole_queue.enqueueNDRangeKernel(kernel, cl::NullRange, items);
    rig.whole_queue.finish();
  }
  rig.whole_queue.enqueueReadBuffer(sums, CL_TRUE, 0, hashes.size(), hashes.data());
  return std::hash<std::string>()(hashes);
}

}  // namespace clslice::bench
