#pragma once

#include "engine/stream.hpp"
#include "layer/priority_hints.hpp"
#include "layer/registry.hpp"

namespace clslice::layer {

/// One of the program's queues.
struct QueueRecord {
  QueueRecord(Device& device, const QueueInfo& queue, QueueRequest its_request)
      : request(std::move(its_request)), stream(device, queue, request.priority) {}

  const QueueRequest request;
  Stream stream;
  std::atomic<bool> is_exempt{false};
  std::atomic<bool> has_unreported_failure{false};
};

using Queues = Registry<cl_command_queue, QueueRecord>;

/// Made now, if the queue was created through an extension. Throws Error.
std::shared_ptr<QueueRecord> queue_record(cl_command_queue queue);

/// What the program gets in place of the platform's clCreateCommandQueueWithPropertiesKHR.
void* queue_creator_by_extension();

/// Around the enqueue of anything but a launch of the layer's.
class OtherCommand {
 public:
  explicit OtherCommand(cl_command_queue queue) : record(Queues::get().find(queue)) {
    if (record) record->stream.other_command_begins();
  }

  ~OtherCommand() {
    if (record) record->stream.other_command_is_enqueued();
  }

  OtherCommand(const OtherCommand&) = delete;
  OtherCommand& operator=(const OtherCommand&) = delete;

  const std::shared_ptr<QueueRecord> record;
};

}  // namespace clslice::layer
