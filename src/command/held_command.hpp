#pragma once

#include <memory>
#include <vector>

#include "command/job_state.hpp"
#include "command/queue_hold.hpp"
#include "command/work.hpp"

namespace clslice {

class HeldCommand;

/// Where a command stands in the program's queue. A worker's command stands in none, and leaves all three empty.
struct Place {
  std::shared_ptr<QueueHold> hold;
  EventHandle marker;                   ///< Completes when the driver's commands that it depends on have completed.
  std::shared_ptr<HeldCommand> before;  ///< The held command directly in front of it.
};

/// A command that clslice runs on its own queues, a slice at a time, while its place is held in the program's queue.
/// This is the only code that enqueues a slice, checks its outcome and gives its time to the Work.
/// docs/internals/threads.md describes its states.
class HeldCommand final : public Command {
 public:
  HeldCommand(const DeviceSetup& device, std::unique_ptr<Request> request, std::shared_ptr<JobState> job, Place place)
      : device_(device), request_(std::move(request)), job_(std::move(job)), place_(std::move(place)) {}

  Readiness poll(const Constraints& constraints) override;
  Time announce_wait(Time now) override;
  cl_event awaited_event() const override;
  Duration next_time(const Constraints& constraints) const override;
  std::optional<Submission> submit(const Constraints& constraints) override;
  Duration expected_time(const Submission& submission) const override;
  double spread() const override { return work_->spread(); }
  bool complete(const Submission& submission, const Outcome& outcome, const Constraints& constraints) override;
  void honour_cancellation(bool is_closing) override;
  void make_way() override;
  bool is_still_wanted(const Submission& submission, Duration running) override;
  EventHandle abandon(const std::string& cause) override;

 private:
  enum class State {
    queued,     ///< Behind its marker, or the command before it.
    preparing,  ///< It may start, and has submitted nothing.
    running,
    draining,  ///< It will submit nothing more: all is submitted, or it has failed or been cancelled.
    ended,
  };

  /// From a slice's enqueue until its work has been told of it.
  struct Uncollected {
    PlannedSlice plan;
    std::shared_ptr<SliceQueue> queue;
    cl_event event = nullptr;  // Only compared.
    EventHandle read{};
    std::optional<Outcome> outcome{};
    bool may_be_compiling = false;
    bool is_beside_compile = false;  // PoCL ends no slice while it compiles for one in another queue.
    bool is_overdue = false;
    bool is_void = false;  // It failed, follows one that failed, or cannot be read back, so it is ignored.
  };

  template <class Action>
  void attempt(const Action& action);
  Readiness advance(const Constraints& constraints);
  void prepare_again();
  Readiness reach_place();
  bool can_be_followed() const;
  std::shared_ptr<SliceQueue> queue_for(const PlannedSlice& slice) const;
  void enqueue(const Constraints& constraints, std::optional<Submission>& submission);
  void collect(const Constraints& constraints);
  void void_slices_from(std::size_t index);
  void fail(const Error& cause);
  std::optional<Error> error_for_job();
  void end_if_over();

  const DeviceSetup& device_;
  std::unique_ptr<Request> request_;  // Null once it has ended.
  const std::shared_ptr<JobState> job_;
  Place place_;

  State state_ = State::queued;
  Work* work_ = nullptr;  // The request's. Set from the first slice on.
  std::vector<Uncollected> slices_;
  std::size_t slices_of_work_ = 0;  // That have been submitted.
  Time waits_for_build_since_ = never;
  bool has_submitted_ = false;
  bool must_exceed_budget_ = false;  // According to the last slice that was collected.
  std::unique_ptr<Error> failure_;   // The first.
};

}  // namespace clslice
