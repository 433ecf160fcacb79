#include "cli/tune/shared_writes.hpp"

#include <array>
#include <cstring>
#include <memory>

#include "driver/programs.hpp"
#include "driver/query.hpp"
#include "embedded/shared_writes.hpp"

namespace clslice::cli {
namespace {

using BufferBytes = std::vector<unsigned char>;

// Drivers place and cache each kind in a way of its own.
constexpr std::array<cl_mem_flags, 3> buffer_kinds{CL_MEM_COPY_HOST_PTR, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
                                                   CL_MEM_USE_HOST_PTR};

// In the second pair the queues swap bytes, so each must see what the other wrote in the first.
constexpr cl_uint pairs_per_buffer = 2;

constexpr std::size_t most_shared_buffers = 60;
constexpr Duration shared_writes_poll{0.05};

/// What the buffer holds once that many pairs have run.
BufferBytes contents_after(cl_uint pairs, Count groups, Count group_size) {
  const auto counted = static_cast<cl_uint>(2 * groups * pairs);
  BufferBytes bytes(sizeof counted + static_cast<std::size_t>(2 * groups * group_size));
  for (std::size_t i = sizeof counted; i < bytes.size(); ++i) bytes[i] = static_cast<unsigned char>(7 * i + pairs);
  std::memcpy(bytes.data(), &counted, sizeof counted);
  return bytes;
}

class SharedWriter {
 public:
  SharedWriter(const Spinner& spinner, Duration longest_launch)
      : spinner_(spinner), longest_launch_(longest_launch), rounds_(2 * spinner.rounds) {
    const ProgramHandle program = program_from_source(spinner.context.get(), embedded::shared_writes);
    check_build(driver().clBuildProgram(program.get(), 1, &spinner.device_id, "", nullptr, nullptr), program.get(),
                spinner.device_id);
    kernel_ = make_kernel(program.get(), "shared_writes");
    group_size_ =
        std::min<Count>(spinner.group_size, query<std::size_t>(driver().clGetKernelWorkGroupInfo, kernel_.get(),
                                                               spinner.device_id, CL_KERNEL_WORK_GROUP_SIZE));
  }

  void try_buffer(cl_mem_flags kind, Count groups, SharedWrites& result) {
    BufferBytes bytes = contents_after(0, groups, group_size_);
    const MemoryHandle buffer = make_buffer(kind, bytes);
    for (cl_uint pair = 0; pair < pairs_per_buffer; ++pair) {
      ++result.pairs;
      if (run_pair(buffer.get(), groups, pair % 2)) ++result.concurrent_pairs;
    }
    // From a third queue, as a program reads the result of its slices.
    check(driver().clEnqueueReadBuffer(spinner_.queue.get(), buffer.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                       nullptr, nullptr),
          "reading a test buffer");
    if (bytes != contents_after(pairs_per_buffer, groups, group_size_)) result.has_lost_writes = true;
  }

 private:
  MemoryHandle make_buffer(cl_mem_flags kind, BufferBytes& bytes) const {
    const auto create = [&](void* from) {
      return MemoryHandle::create("creating a buffer", driver().clCreateBuffer, spinner_.context.get(), kind,
                                  bytes.size(), from);
    };
    if (kind != CL_MEM_USE_HOST_PTR) return create(bytes.data());

    // The driver frees the memory, since it may use it after our release.
    auto memory = std::make_unique<BufferBytes>(bytes);
    MemoryHandle buffer = create(memory->data());
    const auto free_memory = [](cl_mem, void* owned) { delete static_cast<BufferBytes*>(owned); };
    check(clSetMemObjectDestructorCallback(buffer.get(), free_memory, memory.release()), "setting a buffer's callback");
    return buffer;
  }

  EventHandle start(const QueueHandle& queue, cl_mem buffer, Count groups, cl_uint parity) const {
    check(driver().clSetKernelArg(kernel_.get(), 0, sizeof rounds_, &rounds_), "setting a kernel argument");
    check(driver().clSetKernelArg(kernel_.get(), 1, sizeof parity, &parity), "setting a kernel argument");
    check(driver().clSetKernelArg(kernel_.get(), 2, sizeof buffer, &buffer), "setting a kernel argument");
    const Geometry range{1, {0, 0, 0}, {groups * group_size_, 1, 1}, {group_size_, 1, 1}};
    EventHandle event;
    check(enqueue_range(queue.get(), kernel_.get(), range, true, event), "launching a test kernel");
    check(driver().clFlush(queue.get()), "flushing a test kernel");
    return event;
  }

  /// Returns whether the second launch was with the driver before the first had ended.
  bool run_pair(cl_mem buffer, Count groups, cl_uint first_parity) {
    const auto before = std::chrono::steady_clock::now();
    const EventHandle first = start(queues_[0], buffer, groups, first_parity);
    const EventHandle second = start(queues_[1], buffer, groups, 1 - first_parity);
    const bool is_concurrent = execution_status(first.get()) > CL_COMPLETE;
    wait_for(first, shared_writes_poll);
    wait_for(second, shared_writes_poll);
    // A slow host needs longer launches. The next may also have three times the groups.
    if (!is_concurrent && 6 * (std::chrono::steady_clock::now() - before) < longest_launch_) rounds_ *= 2;
    return is_concurrent;
  }

  const Spinner& spinner_;
  const Duration longest_launch_;
  const std::array<QueueHandle, 2> queues_{spinner_.make_queue(0), spinner_.make_queue(0)};
  KernelHandle kernel_;
  Count group_size_ = 1;
  cl_uint rounds_;
};

}  // namespace

SharedWrites test_shared_writes(const Spinner& spinner, Count wave_groups, Duration longest_launch) {
  SharedWriter writer(spinner, longest_launch);
  // Two halves of a wave run side by side. After a wave and a half, the second launch fills the first one's tail.
  const Count half_wave = std::max<Count>(wave_groups / 2, 1);
  const std::array<Count, 2> sizes{half_wave, wave_groups + half_wave};
  SharedWrites result;
  for (std::size_t index = 0; index < most_shared_buffers && !result.has_lost_writes && !result.allows_overlap();
       ++index) {
    writer.try_buffer(buffer_kinds[index % buffer_kinds.size()], sizes[index % sizes.size()], result);
  }
  return result;
}

}  // namespace clslice::cli
