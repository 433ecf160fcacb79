// A layer that makes any driver offer only OpenCL 1.1, as the early driver of the Mali-T760 does. A later function is
// null in such a driver, so calling one here aborts. Later queries, flags and build options get the errors of 1.1.

#include <cstdio>
#include <cstdlib>
#include <string>

#include "layer_kit.hpp"

namespace {

/// Each kind of query is numbered in the order in which it came to OpenCL.
template <auto Entry, cl_uint Last, class Object>
cl_int get_old_info(Object object, cl_uint query, size_t capacity, void* value, size_t* size) {
  return query > Last ? CL_INVALID_VALUE : (next.*Entry)(object, query, capacity, value, size);
}

template <auto Entry, cl_uint Last, class Object>
cl_int get_old_device_info(Object object, cl_device_id device, cl_uint query, size_t capacity, void* value,
                           size_t* size) {
  return query > Last ? CL_INVALID_VALUE : (next.*Entry)(object, device, query, capacity, value, size);
}

cl_int get_platform_info(cl_platform_id platform, cl_uint query, size_t capacity, void* value, size_t* size) {
  if (query == CL_PLATFORM_VERSION) return give_text("OpenCL 1.1 v1.r6p0-02rel0", capacity, value, size);
  return get_old_info<&cl_icd_dispatch::clGetPlatformInfo, CL_PLATFORM_EXTENSIONS>(platform, query, capacity, value,
                                                                                   size);
}

cl_int get_device_info(cl_device_id device, cl_uint query, size_t capacity, void* value, size_t* size) {
  if (query == CL_DEVICE_VERSION) return give_text("OpenCL 1.1 v1.r6p0-02rel0", capacity, value, size);
  if (query == CL_DEVICE_OPENCL_C_VERSION) return give_text("OpenCL C 1.1 v1.r6p0-02rel0", capacity, value, size);
  if (query == CL_DRIVER_VERSION) return give_text("1.1", capacity, value, size);
  return get_old_info<&cl_icd_dispatch::clGetDeviceInfo, CL_DEVICE_OPENCL_C_VERSION>(device, query, capacity, value,
                                                                                     size);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (flags < 2 * CL_MEM_COPY_HOST_PTR) return next.clCreateBuffer(context, flags, bytes, host, status);
  if (status != nullptr) *status = CL_INVALID_VALUE;
  return nullptr;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
                     void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  std::string options = given != nullptr ? given : "";
  if (options.find("-cl-kernel-arg-info") != std::string::npos) return CL_INVALID_BUILD_OPTIONS;
  // The tests' C++ bindings ask for OpenCL C 2.0 unless they are given options.
  if (const std::size_t at = options.find("-cl-std="); at != std::string::npos)
    options.erase(at, options.find(' ', at) - at);
  options += " -cl-std=CL1.1";
  return next.clBuildProgram(program, count, devices, options.c_str(), notify, data);
}

/// PoCL has dropped it.
cl_int wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) {
  if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
  cl_event never_released = nullptr;  // PoCL aborts when a failure reaches a command that has no event.
  return next.clEnqueueBarrierWithWaitList(queue, count, events, &never_released);
}

void missing_function() {
  std::fputs("a function was called that OpenCL 1.1 does not have\n", stderr);
  std::abort();
}

}  // namespace

static void install(cl_icd_dispatch& ours) {
  using Table = cl_icd_dispatch;
  for (std::size_t entry = offsetof(Table, clCreateSubDevices) / sizeof(void*); entry < sizeof ours / sizeof(void*);
       ++entry)
    reinterpret_cast<void (**)()>(&ours)[entry] = missing_function;
  // The tests' C++ bindings call these for every device.
  ours.clRetainDevice = next.clRetainDevice;
  ours.clReleaseDevice = next.clReleaseDevice;

  ours.clGetPlatformInfo = get_platform_info;
  ours.clGetDeviceInfo = get_device_info;
  ours.clGetCommandQueueInfo = get_old_info<&Table::clGetCommandQueueInfo, CL_QUEUE_PROPERTIES>;
  ours.clGetMemObjectInfo = get_old_info<&Table::clGetMemObjectInfo, CL_MEM_OFFSET>;
  ours.clGetImageInfo = get_old_info<&Table::clGetImageInfo, CL_IMAGE_DEPTH>;
  ours.clGetProgramInfo = get_old_info<&Table::clGetProgramInfo, CL_PROGRAM_BINARIES>;
  ours.clGetKernelInfo = get_old_info<&Table::clGetKernelInfo, CL_KERNEL_PROGRAM>;
  ours.clGetProgramBuildInfo = get_old_device_info<&Table::clGetProgramBuildInfo, CL_PROGRAM_BUILD_LOG>;
  ours.clGetKernelWorkGroupInfo = get_old_device_info<&Table::clGetKernelWorkGroupInfo, CL_KERNEL_PRIVATE_MEM_SIZE>;
  ours.clCreateBuffer = create_buffer;
  ours.clBuildProgram = build_program;
  ours.clEnqueueWaitForEvents = wait_for_events;
}
