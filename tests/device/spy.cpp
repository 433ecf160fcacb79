#include "spy.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <string_view>
#include <utility>

namespace clslice::testing::spy {
namespace {

enum Kind { contexts, queues, memory_objects, samplers, programs, kernels, events, kind_count };
constexpr std::array<const char*, kind_count> kind_names = {"contexts", "queues",  "memory objects", "samplers",
                                                            "programs", "kernels", "events"};

// Relaxed, since anything stronger would order the library's threads and hide their races from the Thread sanitizer.
std::array<std::atomic<int>, kind_count> references;
std::atomic<int> watched_count;
std::atomic<int> source_count;
std::atomic<int> at_zero_count;
std::atomic<EnqueueHook*> current_hook;

void count(Kind kind, int change) { references[kind].fetch_add(change, std::memory_order_relaxed); }

template <class Handle>
Handle created(Kind kind, Handle handle) {
  if (handle != nullptr) count(kind, 1);
  return handle;
}

cl_int enqueued(cl_int status, const cl_event* event) {
  if (status == CL_SUCCESS && event != nullptr) count(events, 1);
  return status;
}

}  // namespace

std::map<std::string, int> open_references() {
  std::map<std::string, int> open;
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    if (const int balance = references[kind].load(std::memory_order_relaxed)) open[kind_names[kind]] = balance;
  }
  return open;
}

int all_sources() { return source_count.load(std::memory_order_relaxed); }
int watched_sources() { return watched_count.load(std::memory_order_relaxed); }
int launches_at_zero() { return at_zero_count.load(std::memory_order_relaxed); }

EnqueueHook::EnqueueHook(std::string kernel_name, std::function<cl_int(int)> hook)
    : kernel_name_(std::move(kernel_name)), hook_(std::move(hook)) {
  current_hook = this;
}

EnqueueHook::~EnqueueHook() { current_hook = nullptr; }

cl_int EnqueueHook::before_enqueue(cl_kernel kernel) {
  return cl::Kernel(kernel, true).getInfo<CL_KERNEL_FUNCTION_NAME>() == kernel_name_ ? hook_(enqueues_++) : CL_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define LOADER(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))
#define COUNTED(Object, Handle, kind)         \
  cl_int clRetain##Object(Handle handle) {    \
    count(kind, 1);                           \
    return LOADER(clRetain##Object)(handle);  \
  }                                           \
  cl_int clRelease##Object(Handle handle) {   \
    count(kind, -1);                          \
    return LOADER(clRelease##Object)(handle); \
  }

#pragma GCC visibility push(default)
extern "C" {

COUNTED(Context, cl_context, contexts)
COUNTED(CommandQueue, cl_command_queue, queues)
COUNTED(MemObject, cl_mem, memory_objects)
COUNTED(Sampler, cl_sampler, samplers)
COUNTED(Program, cl_program, programs)
COUNTED(Kernel, cl_kernel, kernels)
COUNTED(Event, cl_event, events)

cl_context clCreateContext(const cl_context_properties* properties, cl_uint size, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
  return created(contexts, LOADER(clCreateContext)(properties, size, devices, notify, data, status));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  return created(queues, LOADER(clCreateCommandQueue)(context, device, properties, status));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return created(memory_objects, LOADER(clCreateBuffer)(context, flags, size, host, status));
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  return created(memory_objects, LOADER(clCreateSubBuffer)(buffer, flags, type, region, status));
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                     void* host, cl_int* status) {
  return created(memory_objects, LOADER(clCreateImage)(context, flags, format, shape, host, status));
}

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* status) {
  return created(samplers, LOADER(clCreateSampler)(context, is_normalized, addressing, filter, status));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint size, const char** texts, const size_t* lengths,
                                     cl_int* status) {
  for (cl_uint i = 0; i < size; ++i) {
    const std::string_view text(texts[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(texts[i]));
    if (text.find(watched_text) != std::string_view::npos) watched_count.fetch_add(1, std::memory_order_relaxed);
  }
  source_count.fetch_add(1, std::memory_order_relaxed);
  return created(programs, LOADER(clCreateProgramWithSource)(context, size, texts, lengths, status));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint size, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* status) {
  return created(programs,
                 LOADER(clCreateProgramWithBinary)(context, size, devices, lengths, binaries, statuses, status));
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return created(kernels, LOADER(clCreateKernel)(program, name, status));
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* made, cl_uint* size) {
  cl_uint own_size = 0;
  if (size == nullptr) size = &own_size;
  const cl_int status = LOADER(clCreateKernelsInProgram)(program, capacity, made, size);
  for (cl_uint i = 0; status == CL_SUCCESS && made != nullptr && i < *size; ++i) created(kernels, made[i]);
  return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return created(events, LOADER(clCreateUserEvent)(context, status));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* from, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, from, size, list, event), event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueMarkerWithWaitList)(queue, size, list, event), event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueBarrierWithWaitList)(queue, size, list, event), event);
}

// The headers hide it from OpenCL 1.2 programs, but the library calls it on older drivers.
cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  const auto loader = reinterpret_cast<cl_int (*)(cl_command_queue, cl_event*)>(dlsym(RTLD_NEXT, "clEnqueueMarker"));
  return enqueued(loader(queue, event), event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* to,
                           cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, to, size, list, event), event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes, size, list, event),
                  event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_bytes, offset, bytes, size, list, event),
                  event);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* from, cl_uint size,
                                const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueWriteBufferRect)(queue, buffer, blocks, origin, host_origin, region, row, slice,
                                                   host_row, host_slice, from, size, list, event),
                  event);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                           const size_t* region, size_t row, size_t slice, const void* from, cl_uint size,
                           const cl_event* list, cl_event* event) {
  return enqueued(
      LOADER(clEnqueueWriteImage)(queue, image, blocks, origin, region, row, slice, from, size, list, event), event);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint size, const cl_event* list, cl_event* event) {
  return enqueued(LOADER(clEnqueueFillImage)(queue, image, colour, origin, region, size, list, event), event);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint size, const cl_event* list,
                                  cl_event* event) {
  return enqueued(LOADER(clEnqueueCopyImageToBuffer)(queue, image, buffer, origin, region, offset, size, list, event),
                  event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint size, const cl_event* list, cl_event* event, cl_int* status) {
  void* const mapped =
      LOADER(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, size, list, event, status);
  if (mapped != nullptr) enqueued(CL_SUCCESS, event);
  return mapped;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint size, const cl_event* list,
                              cl_event* event) {
  if (EnqueueHook* hook = current_hook.load(std::memory_order_acquire)) {
    if (const cl_int status = hook->before_enqueue(kernel); status != CL_SUCCESS) return status;
  }
  if (offset == nullptr || std::all_of(offset, offset + dimensions, [](size_t one) { return one == 0; }))
    at_zero_count.fetch_add(1, std::memory_order_relaxed);
  return enqueued(LOADER(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, size, list, event),
                  event);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace clslice::testing::spy
