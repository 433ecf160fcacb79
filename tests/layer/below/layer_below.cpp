// A layer between clslice and the driver. It fails slices on request, and stands in for OpenGL sharing.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

cl_icd_dispatch next;
cl_icd_dispatch ours;
std::atomic<int> enqueues_until_failure{-1};
std::atomic<cl_event> doomed{nullptr};

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* list, cl_event* event) {
  const cl_int status =
      next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, list, event);
  if (enqueues_until_failure >= 0 && enqueues_until_failure-- == 0 && event != nullptr) doomed = *event;
  return status;
}

cl_int get_event_info(cl_event event, cl_event_info query, size_t capacity, void* value, size_t* size) {
  const cl_int status = next.clGetEventInfo(event, query, capacity, value, size);
  if (event == doomed && query == CL_EVENT_COMMAND_EXECUTION_STATUS && *static_cast<cl_int*>(value) == CL_COMPLETE) {
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
    doomed = nullptr;
  }
  return status;
}

/// Acquiring brings in what OpenGL drew, here a 7 in each word. Releasing lets OpenGL at it, which draws a 9 first.
template <cl_uint Drawn, bool IsWhole>
cl_int share_with_gl(cl_command_queue queue, cl_uint /*count*/, const cl_mem* buffers, cl_uint waits,
                     const cl_event* list, cl_event* event) {
  const cl_uint word = Drawn;
  size_t bytes = sizeof word;
  if (IsWhole) next.clGetMemObjectInfo(*buffers, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  return next.clEnqueueFillBuffer(queue, *buffers, &word, sizeof word, 0, bytes, waits, list, event);
}

}  // namespace

EXPORT void fail_enqueue_after(int count) { enqueues_until_failure = count; }

EXPORT cl_int clGetLayerInfo(cl_uint query, size_t /*capacity*/, void* value, size_t* size) {
  constexpr cl_uint api_version_query = 0x4240;
  if (query != api_version_query) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_uint*>(value) = 100;
  if (size != nullptr) *size = sizeof(cl_uint);
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* count,
                          const cl_icd_dispatch** table) {
  *count = std::min<cl_uint>(entries, sizeof next / sizeof(void*));
  std::memcpy(&next, below, *count * sizeof(void*));
  ours = next;
  ours.clEnqueueNDRangeKernel = enqueue_range;
  ours.clGetEventInfo = get_event_info;
  ours.clEnqueueAcquireGLObjects = share_with_gl<7, true>;
  ours.clEnqueueReleaseGLObjects = share_with_gl<9, false>;
  *table = &ours;
  return CL_SUCCESS;
}
