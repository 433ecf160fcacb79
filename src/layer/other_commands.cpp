// Every command that is neither a launch nor a transfer that can be sliced.

#include "layer/call_of.hpp"
#include "layer/extensions.hpp"
#include "layer/layer.hpp"
#include "layer/scope.hpp"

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

/// If a migration has to wait at a gate, NVIDIA's driver reads its list of objects only when it starts. The program's
/// list may be gone by then, so the driver gets a copy that lasts until the command ends. The commands that share
/// objects with OpenGL and EGL get one as a precaution. That driver does copy the lists of shared virtual memory.
template <auto Enqueue, class... Parameters>
cl_int command_on_objects(cl_command_queue queue, cl_uint count, const cl_mem* objects, Parameters... parameters) {
  using List = std::vector<cl_mem>;
  if (count == 0 || objects == nullptr || is_left_alone(queue))
    return other_command<Enqueue>(queue, count, objects, parameters...);

  Call call = call_of(queue, parameters...);
  const auto forward = [&] {
    auto copy = std::make_unique<List>(objects, objects + count);
    EventHandle own;
    cl_event* const event = call.event != nullptr ? call.event : own.out();
    std::tuple arguments(queue, count, copy->data(), parameters...);
    std::get<cl_event*>(arguments) = event;
    const cl_int status = std::apply(driver().*Enqueue, arguments);
    if (status != CL_SUCCESS) return status;
    // If the driver refuses the callback, the copy is never freed, which is the safe choice.
    const auto free_copy = [](cl_event /*event*/, cl_int /*status*/, void* list) { delete static_cast<List*>(list); };
    driver().clSetEventCallback(call.event != nullptr ? *call.event : own.get(), CL_COMPLETE, free_copy,
                                copy.release());
    return status;
  };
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

template <auto... Enqueue>
void hook_all_on_objects(DriverTable& table) {
  (hook(table.*Enqueue, command_on_objects<Enqueue>), ...);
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
  hook_all_on_objects<&T::clEnqueueMigrateMemObjects, &T::clEnqueueAcquireGLObjects, &T::clEnqueueReleaseGLObjects,
                      &T::clEnqueueAcquireEGLObjectsKHR, &T::clEnqueueReleaseEGLObjectsKHR>(table);
  hook_all<&T::clEnqueueUnmapMemObject, &T::clEnqueueMarker, &T::clEnqueueMarkerWithWaitList, &T::clEnqueueBarrier,
           &T::clEnqueueBarrierWithWaitList, &T::clEnqueueWaitForEvents, &T::clEnqueueSVMFree, &T::clEnqueueSVMUnmap,
           &T::clEnqueueSVMMigrateMem>(table);
}

}  // namespace clslice::layer
