// Every command that is neither a launch nor a transfer that can be sliced.

#include "layer/call_of.hpp"
#include "layer/extensions.hpp"
#include "layer/layer.hpp"

namespace clslice::layer {
namespace {

// A smaller copy or fill takes a few milliseconds on the slowest board, and is not worth a warning.
constexpr std::size_t notable_svm_bytes = 8 << 20;

template <auto Enqueue, class... Parameters>
cl_int other_command(cl_command_queue queue, Parameters... parameters) {
  const auto forward = [&] { return (driver().*Enqueue)(queue, parameters...); };
  Call call = call_of(queue, parameters...);
  call.forward = std::cref(forward);
  return pass_through(call);
}

template <auto Enqueue, class... Parameters>
cl_int svm_command(cl_command_queue queue, cl_bool is_blocking, Parameters... parameters) {
  const auto forward = [&] { return (driver().*Enqueue)(queue, is_blocking, parameters...); };
  Call call = call_of(queue, parameters...);
  call.blocking = is_blocking != CL_FALSE ? Blocking::until_done : Blocking::no;
  call.forward = std::cref(forward);
  return pass_through(call);
}

template <auto Enqueue, class... Parameters>
void* map(cl_command_queue queue, cl_mem memory, cl_bool is_blocking, Parameters... parameters) {
  std::tuple arguments(parameters...);
  cl_int driver_status = CL_SUCCESS;
  cl_int* const wanted_status = std::exchange(std::get<cl_int*>(arguments), &driver_status);
  void* mapped = nullptr;
  const auto forward = [&] {
    mapped = std::apply(driver().*Enqueue, std::tuple_cat(std::tuple(queue, memory, is_blocking), arguments));
    return driver_status;
  };
  Call call = call_of(queue, parameters...);
  call.blocking = is_blocking != CL_FALSE ? Blocking::until_done : Blocking::no;
  call.forward = std::cref(forward);

  const cl_int status = pass_through(call);
  if (wanted_status != nullptr) *wanted_status = status;
  if (status == CL_SUCCESS || mapped == nullptr) return mapped;
  other_command<&DriverTable::clEnqueueUnmapMemObject>(queue, memory, mapped, cl_uint{0}, nullptr, nullptr);
  return nullptr;
}

cl_int copy_svm(cl_command_queue queue, cl_bool is_blocking, void* to, const void* from, std::size_t bytes,
                cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (bytes >= notable_svm_bytes) warn_of_unsliced_work("clEnqueueSVMMemcpy");
  return svm_command<&DriverTable::clEnqueueSVMMemcpy>(queue, is_blocking, to, from, bytes, waits, wait_list, event);
}

cl_int fill_svm(cl_command_queue queue, void* to, const void* pattern, std::size_t pattern_bytes, std::size_t bytes,
                cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (bytes >= notable_svm_bytes) warn_of_unsliced_work("clEnqueueSVMMemFill");
  return other_command<&DriverTable::clEnqueueSVMMemFill>(queue, to, pattern, pattern_bytes, bytes, waits, wait_list,
                                                          event);
}

template <class... Parameters>
cl_int run_native_kernel(cl_command_queue queue, Parameters... parameters) {
  warn_of_unsliced_work("clEnqueueNativeKernel");
  return other_command<&DriverTable::clEnqueueNativeKernel>(queue, parameters...);
}

template <auto... Enqueue>
void hook_all(DriverTable& table) {
  (hook(table.*Enqueue, other_command<Enqueue>), ...);
}

}  // namespace

void hook_other_commands(DriverTable& table) {
  using T = DriverTable;
  hook(table.clEnqueueMapBuffer, map<&T::clEnqueueMapBuffer>);
  hook(table.clEnqueueMapImage, map<&T::clEnqueueMapImage>);
  hook(table.clEnqueueSVMMemcpy, copy_svm);
  hook(table.clEnqueueSVMMemFill, fill_svm);
  hook(table.clEnqueueNativeKernel, run_native_kernel);
  hook(table.clEnqueueSVMMap, svm_command<&T::clEnqueueSVMMap>);
  hook_all<&T::clEnqueueUnmapMemObject, &T::clEnqueueMigrateMemObjects, &T::clEnqueueMarker,
           &T::clEnqueueMarkerWithWaitList, &T::clEnqueueBarrier, &T::clEnqueueBarrierWithWaitList,
           &T::clEnqueueWaitForEvents, &T::clEnqueueAcquireGLObjects, &T::clEnqueueReleaseGLObjects,
           &T::clEnqueueAcquireEGLObjectsKHR, &T::clEnqueueReleaseEGLObjectsKHR, &T::clEnqueueSVMFree,
           &T::clEnqueueSVMUnmap, &T::clEnqueueSVMMigrateMem>(table);
}

}  // namespace clslice::layer
