// The program's queues: their creation, their release, and waiting for them.

#include "layer/queues.hpp"

#include "core/errors.hpp"
#include "layer/answer.hpp"
#include "layer/exit.hpp"
#include "layer/priority_hints.hpp"
#include "layer/routes.hpp"
#include "layer/scope.hpp"

namespace clslice::layer {
namespace {

std::atomic<bool> can_enqueue_unseen{false};

std::shared_ptr<QueueRecord> make_record(cl_command_queue queue, QueueRequest request = {}) {
  if (runtime() == nullptr) throw failure(0, "clslice is off in this process");
  note_queue_in_scope();
  const QueueInfo info = describe_queue(queue);
  if (request.given == request.for_driver) request.given.clear();
  auto record =
      std::make_shared<QueueRecord>(runtime()->device(info.device), info, request.priority, std::move(request.given));
  if (can_enqueue_unseen) record->queue.expect_unseen_commands();
  return record;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) {
  cl_command_queue queue = driver().clCreateCommandQueue(context, device, flags, status);
  if (queue != nullptr && !is_left_alone(device)) quietly([&] { Queues::get().add(queue, make_record(queue)); });
  return queue;
}

cl_command_queue create_requested_queue(CreateQueue create, cl_context context, cl_device_id device,
                                        const cl_queue_properties* properties, cl_int* status) {
  if (is_left_alone(device)) return create(context, device, properties, status);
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
  if (!record || record->properties.empty()) return driver().clGetCommandQueueInfo(queue, query, capacity, value, size);
  return Answer{capacity, value, size}.give(record->properties);
}

// Some drivers finish the queue in its last release, and programs rely on that.
cl_int release_queue(cl_command_queue queue) {
  // Such a release would wait for a runtime that is stopped for exit, or that belongs to the parent of a fork. So the
  // queue is left as it is.
  if (is_parked_for_exit() || is_forked_child()) {
    if (QueueHold::any_is_held()) return CL_SUCCESS;
    Queues::get().release(queue);
    return driver().clReleaseCommandQueue(queue);
  }
  const Waiting waiting;
  quietly([&] { const OtherCommand gates_held_commands(Queues::get().release(queue), sleep_on); });
  return driver().clReleaseCommandQueue(queue);
}

cl_int finish(cl_command_queue queue) {
  const Waiting waiting;
  const std::shared_ptr<QueueRecord> record = Queues::get().find(queue);
  if (!record) return driver().clFinish(queue);
  const std::optional<Count> mark = record->queue.mark(0);
  try {
    const QueueHolds holds = record->queue.unreleased_holds();
    if (!holds.empty()) flush_before_sleep(*record);
    for (const auto& hold : holds) hold->wait();
  } catch (const std::exception&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  const cl_int status = driver().clFinish(queue);
  return status == CL_SUCCESS ? after_blocking(*record, mark) : status;
}

}  // namespace

std::shared_ptr<QueueRecord> queue_record(cl_command_queue queue) {
  std::shared_ptr<QueueRecord> record = Queues::get().find(queue);
  return record ? record : Queues::get().add_if_absent(queue, make_record(queue));
}

void* queue_creator_by_extension() { return reinterpret_cast<void*>(create_by_extension); }

void expect_unseen_commands() {
  if (can_enqueue_unseen.exchange(true)) return;
  for (const std::shared_ptr<QueueRecord>& record : Queues::get().all()) {
    const OtherCommand command(record, sleep_on);
    record->queue.expect_unseen_commands();
  }
}

void hook_queues(DriverTable& table) {
  hook(table.clRetainCommandQueue, [](cl_command_queue queue) {
    Queues::get().retain(queue);
    return driver().clRetainCommandQueue(queue);
  });
  hook(table.clReleaseCommandQueue, release_queue);
  hook(table.clCreateCommandQueue, create_queue);
  hook(table.clCreateCommandQueueWithProperties, create_with_properties);
  hook(table.clGetCommandQueueInfo, get_queue_info);
  hook(table.clFinish, finish);
}

}  // namespace clslice::layer
