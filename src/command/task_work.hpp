#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "clslice/worker.hpp"
#include "command/launch.hpp"
#include "driver/staging.hpp"
#include "scheduler/waiting.hpp"

namespace clslice {

/// A worker's tasks, with one work-group for each. A slice is a write of their records, one launch, and a read of the
/// records. The tasks are run by a series of held commands. Each command ends when no task is left, so that an idle
/// worker blocks neither the device nor the dispatcher's closing.
class TaskWork final : public Work {
 public:
  /// How many records of this size a launch takes at most.
  static std::size_t most_tasks(std::size_t task_bytes);

  /// The arguments are set on `launch.original`, and the first is `records`, which has room for most_tasks().
  TaskWork(Launch launch, MemoryHandle records, WorkerSpec spec, std::shared_ptr<SchedulerLink> scheduler);

  const WorkerSpec spec;

  // For the program's threads; see Worker.

  /// Calls `start` if no command is running the tasks. `start` must give the scheduler a command made from
  /// request_for().
  TaskTicket push(const void* record, std::size_t bytes, const std::function<void()>& start);
  bool wait(TaskTicket ticket, Deadline deadline);
  void wait_until_idle();
  TaskTicket done() const;

  /// Once the runtime has closed. Later tasks fail, and the driver's objects are released unless `is_abandoned`.
  void close(bool is_abandoned);

  static std::unique_ptr<Request> request_for(std::shared_ptr<TaskWork> work);

  bool has_slice(std::size_t uncollected) const override;
  bool try_finish() override;
  PlannedSlice plan(const Constraints& constraints) const override;
  cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) override;
  EventHandle read_back(const QueueHandle& queue, const PlannedSlice& slice) override;
  bool is_first_run(const PlannedSlice& slice) override {
    return slice.index == 0 && launch_.kernel->costs.is_first_run(nullptr, {spec.task_items, 1, 1});
  }
  Duration expected_time(const PlannedSlice& slice) const override { return model_.expected_time(slice.size); }
  double spread() const override { return model_.spread(); }
  SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                      const Constraints& constraints) override;
  Advice advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const override;

 private:
  class TaskRequest;

  bool has_staging();
  std::size_t row_bytes() const;
  std::size_t staged_at(const PlannedSlice& slice) const;
  std::size_t bytes_of(const PlannedSlice& slice) const;
  void report(const PlannedSlice& slice);
  Error fail(int code, const std::string& cause);

  const std::shared_ptr<SchedulerLink> scheduler_;
  const std::string name_;
  const std::size_t most_tasks_ = most_tasks(spec.task_bytes);

  // For the dispatch thread.
  Launch launch_;
  MemoryHandle records_;
  std::optional<Staging> staging_;
  bool is_mapped_ = false;
  CostModel model_;

  mutable std::mutex mutex_;  // Guards the rest. Only push's `start` is called under it.
  std::condition_variable changed_;
  std::vector<std::byte> waiting_;  // The records from `submitted_` on, after `taken_bytes_` of earlier ones.
  std::size_t taken_bytes_ = 0;
  TaskTicket pushed_ = 0;
  TaskTicket submitted_ = 0;
  TaskTicket done_ = 0;
  bool is_served_ = false;
  std::thread::id reporting_thread_;
  std::optional<Error> error_;
};

}  // namespace clslice
