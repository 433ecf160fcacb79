// Runs many tiny tasks in each launch. See docs/reference/worker.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>

#include "clslice/duration.hpp"
#include "clslice/export.hpp"

namespace clslice {

class ResidentWorker;

/// A task's number: how many were pushed to its worker before it. Tasks are reported done in this order.
using TaskTicket = std::uint64_t;

struct WorkerSpec {
  std::size_t task_bytes = 0;  ///< The size of a task's record, from 1 to 65536.
  std::size_t task_items = 1;  ///< The size of the work-group that runs a task.
  int priority = 0;

  /// Called for each task once it has run, with its record as the kernel left it, which is valid during the call. It is
  /// called on the dispatcher's thread, and may push, but must not block or throw.
  std::function<void(TaskTicket, const void* record)> on_done{};
};

/// Made by Dispatcher::worker. Copies refer to the same worker, whose tasks keep running if they are all destroyed.
/// Every member is thread-safe.
class CLSLICE_API Worker {
 public:
  /// Copies the record, and does not wait. Throws Error if its size is not the worker's, or the worker has failed.
  template <class Record>
  TaskTicket push(const Record& record) const {
    static_assert(std::is_trivially_copyable_v<Record> && !std::is_pointer_v<Record>, "a record is a plain value");
    return push(&record, sizeof record);
  }
  TaskTicket push(const void* record, std::size_t bytes) const;

  /// Blocks until that task and all before it are done, their callbacks included. Returns false if they are not within
  /// `timeout`. Throws Error if the worker failed first, or there is no such task.
  bool wait(TaskTicket ticket, Duration timeout = Duration::max()) const;

  /// The tasks with tickets below this are done.
  TaskTicket done() const;

 private:
  friend class Dispatcher;
  explicit Worker(std::shared_ptr<ResidentWorker> state) : state_(std::move(state)) {}

  std::shared_ptr<ResidentWorker> state_;
};

}  // namespace clslice
