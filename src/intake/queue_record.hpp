// The queues that the layer watches. The API's commands bypass the layer, so the API reports them to these records too.
#pragma once

#include <vector>

#include "intake/program_queue.hpp"
#include "intake/registry.hpp"

namespace clslice {

struct QueueRecord {
  QueueRecord(Device& device, const QueueInfo& info, int priority, std::vector<cl_queue_properties> its_properties)
      : queue(device, info, priority),
        properties(std::move(its_properties)),
        slice_queues(device.queues_in(info.context)) {}

  ProgramQueue queue;
  const std::vector<cl_queue_properties> properties;  ///< As the program gave them, if the driver was given others.
  const std::shared_ptr<SliceQueues> slice_queues;    ///< For its transfers, which have no kernel to keep them.
  std::atomic<bool> is_exempt{false};
  QueueJobs jobs;
  std::atomic<unsigned> short_jobs_in_a_row{0};  ///< Short commands that were held so that they can be cancelled.
};

using Queues = Registry<cl_command_queue, QueueRecord>;

/// A scope around any enqueue that does not go through the record's ProgramQueue.
class OtherCommand {
 public:
  using Sleep = void (*)(QueueHold&);

  /// `record` may be null. It sleeps on the held commands in front that can have no gate.
  explicit OtherCommand(
      std::shared_ptr<QueueRecord> record, Sleep sleep = [](QueueHold& hold) { hold.wait(); })
      : record_(std::move(record)) {
    if (!record_) return;
    while (const std::shared_ptr<QueueHold> hold = record_->queue.try_begin_other()) sleep(*hold);
  }

  ~OtherCommand() {
    if (record_) record_->queue.end_other();
  }

  OtherCommand(const OtherCommand&) = delete;
  OtherCommand& operator=(const OtherCommand&) = delete;

 private:
  const std::shared_ptr<QueueRecord> record_;
};

}  // namespace clslice
