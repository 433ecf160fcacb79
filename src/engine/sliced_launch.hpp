#pragma once

#include <memory>

#include "driver/arguments.hpp"
#include "driver/queue_hold.hpp"
#include "engine/job_state.hpp"
#include "engine/kernel.hpp"
#include "engine/resumption.hpp"
#include "engine/work.hpp"

namespace clslice {

/// The one reason for running whole that is no obstacle.
inline constexpr const char* fits_one_slice = "it is no larger than one slice";

/// The OpenCL code with which `exception` fails a launch.
int code_of(const std::exception& exception);

/// Keeps alive what a launch's arguments name. It is destroyed just before the job ends.
class LaunchOwner {
 public:
  virtual ~LaunchOwner() = default;

  /// Called on the dispatch thread, before the program's queue goes on.
  virtual void launch_failed(const Error& /*error*/) {}
};

/// A launch as it was captured at enqueue, but for its geometry.
struct Launch {
  std::shared_ptr<Kernel> kernel;

  /// A kernel object of the original program, whose arguments only the dispatch thread sets from now on.
  KernelHandle original;

  Arguments arguments;
  bool has_local_size = true;
  std::unique_ptr<LaunchOwner> owner;
};

/// Adds the arguments that are plain values.
inline void add_scalar(Signature& signature, const Arguments::Entry& argument) {
  if (argument.kind == Arguments::Kind::value) signature.add_scalar(argument.bytes);
}

/// Runs one launch on the engine's queue, in as many turns as it needs, while its place is held in the program's.
class SlicedLaunch final : public Work {
 public:
  /// `before` is the launch directly in front of it in the program's queue, if `hold` has no marker.
  SlicedLaunch(Launch launch, const Geometry& geometry, QueueHold hold, std::shared_ptr<SlicedLaunch> before = {});

  /// Thread-safe.
  const std::shared_ptr<JobState>& job() const { return job_; }

  State poll(const Terms& terms) override;
  cl_event awaited_event() const override;
  Duration next_turn_time(const Terms& terms) const override;
  std::optional<Turn> take_turn(const Terms& terms) override;
  Duration expected_time(const Turn& turn) const override;
  double spread() const override;
  bool finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) override;
  void honour_cancellation(bool is_closing) override;
  bool turn_is_late(const Turn& turn, Duration running) override;
  EventHandle abandon() override;

 private:
  /// Made when the launch may start: by then earlier ones have taught us its cost, and a waiting one stays small.
  struct Run {
    Signature signature;
    CostModel model;
    Geometry geometry;                       // The job's, in the order that it runs in.
    std::optional<Thinning::Trial> trial{};  // Set if it may be sampled, and has no marked loop.
    std::shared_ptr<Slicer> slicer{};        // Null for as long as the launch seems to fit one turn.
    std::unique_ptr<Resumption> loop{};      // Set if the kernel has a marked loop. It then makes the slices.
    QueueHandle queue{};                     // Of its last slice.
    Duration last_expected{};
    Count submitted = 0;
    Count finished = 0;
    unsigned turns_in_flight = 0;
    bool may_be_compiling = false;
    bool is_predictable = false;  // Its last slice.
    bool is_broken = false;       // A slice has failed, so one behind it does not count as finished.
  };

  State advance(const Terms& terms);
  State advance_loop(const Terms& terms);
  std::optional<Turn> submit_loop(const Terms& terms);
  bool is_held_back() const;
  bool can_be_followed() const;
  void start_run(const Terms& terms);
  SlicePlan plan(const Terms& terms) const;
  QueueHandle next_queue(bool is_sized) const;
  std::optional<Turn> submit(const Terms& terms);
  bool learn(const Turn& turn, const Outcome& outcome, const Terms& terms);
  void fail(int code, const std::string& cause);
  std::optional<Error> error_for_job() const;
  void end_if_over();

  Launch launch_;
  QueueHold hold_;
  const std::shared_ptr<JobState> job_;
  std::shared_ptr<SlicedLaunch> before_;  // Dropped once it has ended.
  std::unique_ptr<Run> run_;
  std::unique_ptr<Error> error_;
  bool has_ended_ = false;
  bool is_given_up_ = false;  // The job has been failed without waiting for its slices.
  bool is_abandoned_ = false;
};

}  // namespace clslice
