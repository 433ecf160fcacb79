#pragma once

#include <memory>

#include "command/task_work.hpp"
#include "intake/runtime.hpp"

namespace clslice {

/// The state that copies of a Worker share. When tasks are waiting and no held command is running them, it gives the
/// scheduler a new command. Thread-safe.
class ResidentWorker {
 public:
  ResidentWorker(Runtime& runtime, Device& device, std::shared_ptr<TaskWork> work)
      : runtime_(runtime), device_(device), work_(std::move(work)) {}

  TaskTicket push(const void* record, std::size_t bytes);
  bool wait(TaskTicket ticket, Deadline deadline) { return work_->wait(ticket, deadline); }
  TaskTicket done() const { return work_->done(); }

 private:
  // These two are gone once the work has been closed, and it then refuses every push.
  Runtime& runtime_;
  Device& device_;
  const std::shared_ptr<TaskWork> work_;
};

}  // namespace clslice
