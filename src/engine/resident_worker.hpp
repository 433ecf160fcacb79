#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "clslice/worker.hpp"
#include "driver/staging.hpp"
#include "engine/runtime.hpp"
#include "engine/waiting.hpp"

namespace clslice {

/// Runs pushed tasks, a work-group to each. A turn is a write of their records, one launch, and a read of the records.
/// It is with the engine only while it has tasks, so an idle worker holds up neither the device nor a closing.
class ResidentWorker final : public Work, public std::enable_shared_from_this<ResidentWorker> {
 public:
  /// How many records of this size a launch takes at most.
  static std::size_t most_tasks(std::size_t task_bytes);

  /// The arguments are set on `launch.original`, and the first is `records`, which has room for most_tasks().
  ResidentWorker(Runtime& runtime, Launch launch, MemoryHandle records, WorkerSpec spec);

  // For the program's threads; see Worker.

  TaskTicket push(const void* record, std::size_t bytes);
  bool wait(TaskTicket ticket, Deadline deadline);
  TaskTicket done() const;

  /// Once the runtime has closed, and before it is destroyed. Tasks that came too late for it fail.
  void close();

  State poll(const Terms& terms) override;
  cl_event awaited_event() const override;
  Duration next_turn_time(const Terms& terms) const override;
  std::optional<Turn> take_turn(const Terms& terms) override;
  Duration expected_time(const Turn& turn) const override { return model_.predict(turn.slice.groups); }
  double spread() const override { return model_.spread(); }
  bool finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) override;
  void honour_cancellation(bool /*is_closing*/) override {}
  EventHandle abandon() override;

 private:
  struct Load {
    std::size_t tasks;
    std::size_t staged_at;
    EventHandle read;
    bool has_run = false;
  };

  State advance();
  void report(const Load& load);
  SlicePlan plan(const Terms& terms) const;
  void submit(Turn& turn, const Terms& terms);
  void fail(const std::exception& exception);
  void fail(int code, const std::string& cause);

  Runtime& runtime_;
  const std::shared_ptr<EngineLink> engine_;
  const WorkerSpec spec_;
  const std::size_t most_tasks_;

  // For the dispatch thread.
  Launch launch_;
  MemoryHandle records_;
  QueueHandle queue_;  // One throughout, which keeps the turns' uses of `records_` apart.
  std::optional<Staging> staging_;
  CostModel model_;
  std::deque<Load> loads_;
  std::size_t submitted_loads_ = 0;
  bool may_be_compiling_ = false;

  mutable std::mutex mutex_;  // Guards the rest. Only Engine::submit is called under it.
  std::condition_variable changed_;
  std::vector<std::byte> waiting_;  // The records from `submitted_` on, after `taken_bytes_` of earlier ones.
  std::size_t taken_bytes_ = 0;
  TaskTicket pushed_ = 0;
  TaskTicket submitted_ = 0;
  TaskTicket done_ = 0;
  bool is_with_engine_ = false;
  std::thread::id reporting_thread_;
  std::optional<Error> error_;
};

}  // namespace clslice
