// A layer that gives each queue its own copy of the buffer that tune's shared_writes kernel writes, as OpenCL lets a
// driver do. The copy is made at the queue's first use of the buffer, and written back whole after each launch.
// With ONE_AT_A_TIME set it copies nothing, and runs each such launch to its end within the enqueue.

#include <array>
#include <cstdlib>
#include <map>
#include <string_view>

#include "layer/below/layer_kit.hpp"

namespace {

constexpr cl_uint buffer_argument = 2;

cl_mem shared = nullptr;  // Only tune's main thread launches this kernel.
std::map<std::pair<cl_command_queue, cl_mem>, cl_mem> copies;

bool is_shared_writes(cl_kernel kernel) {
  std::array<char, 64> name{};
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()) == "shared_writes";
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == buffer_argument && is_shared_writes(kernel)) shared = *static_cast<const cl_mem*>(value);
  return next.clSetKernelArg(kernel, index, size, value);
}

cl_mem copy_for(cl_command_queue queue, size_t bytes) {
  cl_mem& copy = copies[{queue, shared}];
  if (copy != nullptr) return copy;
  cl_context context = nullptr;
  next.clGetMemObjectInfo(shared, CL_MEM_CONTEXT, sizeof context, &context, nullptr);
  next.clRetainMemObject(shared);  // So that no other buffer gets its address.
  copy = next.clCreateBuffer(context, 0, bytes, nullptr, nullptr);
  next.clEnqueueCopyBuffer(queue, shared, copy, 0, 0, bytes, 0, nullptr, nullptr);
  return copy;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* list, cl_event* event) {
  const auto launch = [&](cl_event* its_event) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, list, its_event);
  };
  if (!is_shared_writes(kernel)) return launch(event);
  if (std::getenv("ONE_AT_A_TIME") != nullptr) {
    launch(event);
    return next.clFinish(queue);
  }
  size_t bytes = 0;
  next.clGetMemObjectInfo(shared, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  cl_mem copy = copy_for(queue, bytes);
  next.clSetKernelArg(kernel, buffer_argument, sizeof copy, &copy);
  launch(nullptr);
  return next.clEnqueueCopyBuffer(queue, copy, shared, 0, 0, bytes, 0, nullptr, event);
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  ours.clEnqueueNDRangeKernel = enqueue_range;
  ours.clSetKernelArg = set_argument;
}
