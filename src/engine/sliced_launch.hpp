#pragma once

#include <memory>

#include "driver/arguments.hpp"
#include "driver/queue_hold.hpp"
#include "engine/job_state.hpp"
#include "engine/kernel.hpp"
#include "engine/work.hpp"

namespace clslice {

/// A launch as it was captured at enqueue, but for its geometry.
struct Launch {
  std::shared_ptr<Kernel> kernel;

  /// A kernel object of the original program, whose arguments only the dispatch thread sets from now on.
  KernelHandle original;

  Arguments arguments;
  bool has_local_size = true;

  /// Keeps alive what the arguments name. It is dropped when the job ends.
  std::shared_ptr<void> resources;
};

/// Runs one launch on the engine's queue, in as many turns as it needs, while its place is held in the program's.
class SlicedLaunch final : public Work {
 public:
  SlicedLaunch(Launch launch, QueueHold hold, std::shared_ptr<JobState> job)
      : launch_(std::move(launch)), hold_(std::move(hold)), job_(std::move(job)) {}

  State poll(const Terms& terms) override;
  cl_event awaited_event() const override { return hold_.marker(); }
  std::optional<Turn> take_turn(const Terms& terms) override;
  Duration expected_time(const Turn& turn) const override;
  double spread() const override;
  bool finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) override;
  void honour_cancellation(bool is_closing) override;

 private:
  /// Made when the launch may start: by then earlier ones have taught us its cost, and a waiting one stays small.
  struct Run {
    Signature signature;
    CostModel model;
    std::shared_ptr<Slicer> slicer{};  // Null for as long as the launch seems to fit one turn.
    Count submitted = 0;
    Count finished = 0;
    unsigned turns_in_flight = 0;
    bool may_be_compiling = false;
    bool is_broken = false;  // A slice has failed, so one behind it does not count as finished.
  };

  State advance(const Terms& terms);
  void start_run();
  SlicePlan plan(const Terms& terms) const;
  std::optional<Turn> submit(const Terms& terms);
  bool learn(const Turn& turn, const Outcome& outcome, const Terms& terms);
  void fail(int code, const std::string& cause);
  void end_if_over();

  Launch launch_;
  QueueHold hold_;
  std::shared_ptr<JobState> job_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<Error> error_;
  bool has_ended_ = false;
};

}  // namespace clslice
