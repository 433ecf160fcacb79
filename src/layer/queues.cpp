// The program's queues, and every command on them that is not a launch.

#include "layer/queues.hpp"

#include <tuple>

#include "core/errors.hpp"
#include "layer/answer.hpp"
#include "layer/exit.hpp"

namespace clslice::layer {
namespace {

std::shared_ptr<QueueRecord> make_record(cl_command_queue queue, QueueRequest request = {}) {
  if (runtime() == nullptr) throw failure(0, "clslice is off in this process");
  const QueueInfo info = describe_queue(queue);
  return std::make_shared<QueueRecord>(runtime()->device(info.device), info, std::move(request));
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) {
  cl_command_queue queue = driver().clCreateCommandQueue(context, device, flags, status);
  if (queue != nullptr) quietly([&] { Queues::get().add(queue, make_record(queue)); });
  return queue;
}

cl_command_queue create_requested_queue(CreateQueue create, cl_context context, cl_device_id device,
                                        const cl_queue_properties* properties, cl_int* status) {
  QueueRequest request;
  quietly([&] { request = read_queue_request(device, properties); });
  cl_command_queue queue =
      create(context, device, request.given.empty() ? properties : request.for_driver.data(), status);
  if (queue != nullptr) quietly([&] { Queues::get().add(queue, make_record(queue, std::move(request))); });
  return queue;
}

cl_command_queue create_with_properties(cl_context context, cl_device_id device, const cl_queue_properties* properties,
                                        cl_int* status) {
  return create_requested_queue(driver().clCreateCommandQueueWithProperties, context, device, properties, status);
}

cl_command_queue create_by_extension(cl_context context, cl_device_id device, const cl_queue_properties* properties,
                                     cl_int* status) {
  CreateQueue create = nullptr;
  quietly([&] { create = queue_creator(describe_device(device)); });
  if (create != nullptr) return create_requested_queue(create, context, device, properties, status);
  if (status != nullptr) *status = CL_INVALID_DEVICE;
  return nullptr;
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info query, std::size_t capacity, void* value,
                      std::size_t* size) {
  const std::shared_ptr<QueueRecord> record = query == CL_QUEUE_PROPERTIES_ARRAY ? Queues::get().find(queue) : nullptr;
  if (!record || record->request.given == record->request.for_driver)
    return driver().clGetCommandQueueInfo(queue, query, capacity, value, size);
  return Answer{capacity, value, size}.give(record->request.given);
}

cl_int release_queue(cl_command_queue queue) {
  const Waiting waiting;  // Some drivers finish the queue here.
  Queues::get().release(queue);
  return driver().clReleaseCommandQueue(queue);
}

/// What a blocking call returns. Our gates always open as if all were well, so a failed slice is reported here.
cl_int after_waiting(QueueRecord* record, cl_int status) {
  if (record == nullptr || status != CL_SUCCESS) return status;
  record->stream.drained();
  return record->has_unreported_failure.exchange(false) ? CL_OUT_OF_RESOURCES : status;
}

cl_int finish(cl_command_queue queue) {
  const Waiting waiting;
  const std::shared_ptr<QueueRecord> record = Queues::get().find(queue);
  return after_waiting(record.get(), driver().clFinish(queue));
}

cl_int flush(cl_command_queue queue) {
  const Waiting waiting;  // Oclgrind runs the queue here.
  return driver().clFlush(queue);
}

template <auto Enqueue, class... Parameters>
cl_int other_command(cl_command_queue queue, Parameters... parameters) {
  const OtherCommand command(queue);
  return (driver().*Enqueue)(queue, parameters...);
}

/// `Flag` is the place among `parameters` of the one that makes the call block.
template <auto Enqueue, std::size_t Flag, class... Parameters>
cl_int transfer(cl_command_queue queue, Parameters... parameters) {
  const Waiting waiting;
  const OtherCommand command(queue);
  const cl_int status = (driver().*Enqueue)(queue, parameters...);
  return std::get<Flag>(std::tie(parameters...)) ? after_waiting(command.record.get(), status) : status;
}

template <auto Enqueue, class... Parameters>
void* map(cl_command_queue queue, cl_mem memory, cl_bool is_blocking, Parameters... parameters) {
  const Waiting waiting;
  const OtherCommand command(queue);
  void* mapped = (driver().*Enqueue)(queue, memory, is_blocking, parameters...);
  if (mapped == nullptr || is_blocking == CL_FALSE) return mapped;

  const cl_int status = after_waiting(command.record.get(), CL_SUCCESS);
  if (status == CL_SUCCESS) return mapped;
  driver().clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr);
  if (cl_int* code = std::get<cl_int*>(std::tuple(parameters...))) *code = status;
  return nullptr;
}

template <auto... Enqueue>
void hook_other_commands(DriverTable& table) {
  (hook(table.*Enqueue, other_command<Enqueue>), ...);
}

template <std::size_t Flag, auto... Enqueue>
void hook_transfers(DriverTable& table) {
  (hook(table.*Enqueue, transfer<Enqueue, Flag>), ...);
}

}  // namespace

std::shared_ptr<QueueRecord> queue_record(cl_command_queue queue) {
  std::shared_ptr<QueueRecord> record = Queues::get().find(queue);
  return record ? record : Queues::get().add_if_absent(queue, make_record(queue));
}

void* queue_creator_by_extension() { return reinterpret_cast<void*>(create_by_extension); }

void hook_queues(DriverTable& table) {
  using T = DriverTable;
  Queues::hook_counting<&T::clRetainCommandQueue, &T::clReleaseCommandQueue>(table);
  hook(table.clReleaseCommandQueue, release_queue);
  hook(table.clCreateCommandQueue, create_queue);
  hook(table.clCreateCommandQueueWithProperties, create_with_properties);
  hook(table.clGetCommandQueueInfo, get_queue_info);
  hook(table.clFinish, finish);
  hook(table.clFlush, flush);
  hook(table.clEnqueueMapBuffer, map<&T::clEnqueueMapBuffer>);
  hook(table.clEnqueueMapImage, map<&T::clEnqueueMapImage>);
  hook_transfers<0, &T::clEnqueueSVMMemcpy, &T::clEnqueueSVMMap>(table);
  hook_transfers<1, &T::clEnqueueReadBuffer, &T::clEnqueueWriteBuffer, &T::clEnqueueReadBufferRect,
                 &T::clEnqueueWriteBufferRect, &T::clEnqueueReadImage, &T::clEnqueueWriteImage>(table);
  hook_other_commands<
      &T::clEnqueueCopyBuffer, &T::clEnqueueCopyBufferRect, &T::clEnqueueCopyImage, &T::clEnqueueCopyImageToBuffer,
      &T::clEnqueueCopyBufferToImage, &T::clEnqueueFillBuffer, &T::clEnqueueFillImage, &T::clEnqueueUnmapMemObject,
      &T::clEnqueueMigrateMemObjects, &T::clEnqueueNativeKernel, &T::clEnqueueMarker, &T::clEnqueueMarkerWithWaitList,
      &T::clEnqueueBarrier, &T::clEnqueueBarrierWithWaitList, &T::clEnqueueWaitForEvents, &T::clEnqueueAcquireGLObjects,
      &T::clEnqueueReleaseGLObjects, &T::clEnqueueAcquireEGLObjectsKHR, &T::clEnqueueReleaseEGLObjectsKHR,
      &T::clEnqueueSVMFree, &T::clEnqueueSVMMemFill, &T::clEnqueueSVMUnmap, &T::clEnqueueSVMMigrateMem>(table);
}

}  // namespace clslice::layer
