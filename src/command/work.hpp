// What a held command is made of: a request as it was captured at enqueue, and the divisible work that it becomes.
// Both are for the dispatch thread only, and may throw: that fails the command.
#pragma once

#include <string>

#include "clslice/job.hpp"
#include "command/slice_queues.hpp"
#include "command/warning_filter.hpp"
#include "scheduler/command.hpp"
#include "sizing/loop_model.hpp"

namespace clslice {

class JobState;

/// The next part of some work.
struct PlannedSlice {
  /// Whether it may go to the other queue, and so start before the slice in front of it has ended.
  enum class Overlap { none, after_head_start, freely };

  SlicePlan size;
  Geometry range{};      ///< What is enqueued.
  Count first = 0;       ///< The position of its first group.
  Count total = 0;       ///< The groups of the whole work.
  Count new_groups = 0;  ///< Those that no earlier slice has started.
  Count bytes = 0;       ///< Of a transfer.
  LoopSlice loop{};      ///< Of a suspended launch.
  Duration planned_time{};
  Duration earlier_time{};  ///< As in Submission.

  Route route = Route::whole;  ///< Of a launch.
  Overlap overlap = Overlap::none;
  bool is_predictable = false;
  bool is_awaited = false;  ///< It is the last, or what comes next depends on it.
  bool is_whole = false;

  std::size_t index = 0;  ///< How many of the work's slices came before it. The command sets this.
};

/// How the work stands after a slice.
struct SliceResult {
  Count finished_groups = 0;  ///< In all.
  Duration group_latency{};
  Count wave_groups = 0;
  std::optional<Duration> least_time{};  ///< Of its shortest possible slice. Set only if that exceeds the budget.
  bool is_indivisible = false;           ///< It runs whole for some other reason.

  // Of a suspended launch, as in Progress and Statistics.
  Count iterations = 0;
  double partial_groups = 0;
  Count slice_iterations = 0;
};

/// Work that can be run a slice at a time: a range, a suspended range, a transfer, a worker's tasks.
class Work {
 public:
  virtual ~Work() = default;

  // What is left.

  /// Whether there is a slice to submit while `uncollected` earlier ones are still in flight.
  virtual bool has_slice(std::size_t uncollected) const = 0;

  /// Whether its last slice is known to have been submitted. Work that reads results back never knows that.
  virtual bool is_all_submitted() const { return false; }

  /// Called when every slice has been collected. Once it returns true, the work is not called again.
  virtual bool try_finish() = 0;

  // Enqueueing a slice.

  virtual PlannedSlice plan(const Constraints& constraints) const = 0;

  /// Returns the driver's status. If that is an error, nothing has changed.
  virtual cl_int enqueue(const QueueHandle& queue, const PlannedSlice& slice, EventHandle& event) = 0;

  /// Whether its slices so far have had no effect, so that other work could still take its place.
  virtual bool has_done_nothing() const { return false; }

  /// Called after the slice has been flushed. Enqueues and flushes the read that collect() needs, if there is one.
  virtual EventHandle read_back(const QueueHandle& /*queue*/, const PlannedSlice& /*slice*/) { return {}; }

  /// Called after each enqueue: whether the driver may be compiling the code only now.
  virtual bool is_first_run(const PlannedSlice& /*slice*/) { return false; }

  virtual Duration expected_time(const PlannedSlice& slice) const = 0;
  virtual double spread() const = 0;

  // Collecting a slice.

  /// Called for each slice that has succeeded, in order. Unless `is_timed`, its time says nothing about its cost.
  virtual SliceResult collect(const PlannedSlice& slice, const Outcome& outcome, bool is_timed,
                              const Constraints& constraints) = 0;

  /// For a slice that broke the budget. With `is_least`, no smaller slice would have kept it.
  virtual Advice advise(const PlannedSlice& slice, Duration time, Duration budget, bool is_least) const = 0;
};

/// A command as it was captured at enqueue. It keeps alive everything that the command uses, and is destroyed just
/// before the command ends. Thousands may be waiting, so it stays small until prepare().
class Request {
 public:
  struct Subject {
    Submission::Kind kind;
    const std::string& name;
    SliceQueues& queues;
    WarningFilter& warnings;
  };

  virtual ~Request() = default;

  virtual Subject subject() const = 0;

  /// Called at each poll, from when the command may start until its first slice. Returns its work, which it owns, or
  /// null if that cannot run yet. With `is_following`, the command in front of it is still on the device.
  virtual Work* prepare(JobState& job, const Constraints& constraints, bool is_following) = 0;

  /// The event that prepare() is waiting for when it returns null, unless that will wake the scheduler by itself.
  virtual cl_event awaited_event() const { return nullptr; }

  /// Whether that null is for a read of its program or a build of its twin.
  virtual bool is_waiting_for_build() const { return false; }

  /// Called when its work has finished. Returns whether prepare() has other work to follow it with.
  virtual bool has_more_work() { return false; }

  /// The driver refused a slice before its work had done anything. Returns whether prepare() has another way to try.
  virtual bool fall_back(cl_int /*refusal*/) { return false; }

  /// Called once if the command fails. Returns the error as the user should see it.
  virtual Error fail(const Error& cause, const Progress& progress) = 0;

  /// Called as the command ends, however it ends, to keep what it has learnt.
  virtual void end() {}
};

}  // namespace clslice
