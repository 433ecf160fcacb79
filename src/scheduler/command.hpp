#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clslice/schedule.hpp"
#include "core/time.hpp"
#include "driver/commands.hpp"
#include "sizing/planner.hpp"
#include "slicing/route.hpp"

namespace clslice {

/// The options in force for a turn, which is the permission to make one submission.
struct Constraints {
  Duration budget{};
  double share = 1;
  Limits limits;
  Policy policy = Policy::priority;
};

/// What a command put on the device in one turn: a slice, or a batch of short commands.
struct Submission {
  enum class Kind { launch, transfer, batch };

  Kind kind = Kind::batch;
  std::string_view name;  ///< Of the kernel, or the kind of transfer. Valid until the submission has completed.
  EventHandle event;      ///< Completes when the submission ends. If null, the expected time is assumed.
  Count number = 0;       ///< Given by the scheduler, to tell a device's submissions apart.

  bool is_predictable = false;       ///< Its time is known well enough to queue another submission behind it.
  bool is_awaited = false;           ///< Something waits for its end, which should therefore be noticed at once.
  bool may_be_compiling = false;     ///< It is the first of its kernel, which some drivers compile only now.
  cl_int flush_status = CL_SUCCESS;  ///< After a failed flush it may start at any time, or never.

  // These describe a slice. The groups of a transfer are blocks of bytes.
  SlicePlan slice{};
  Count first_group = 0;
  Count total_groups = 0;
  Count bytes = 0;             ///< Of a transfer.
  Route route = Route::whole;  ///< Of a launch.
  Duration earlier_time{};     ///< For how long its first group has run in earlier slices of a suspending twin.
  bool is_first = false;       ///< Of its command.
  bool is_whole = false;       ///< The command was not cut: this submission is all of it.

  Count commands = 0;  ///< In a batch.
};

struct Outcome {
  cl_int status = CL_COMPLETE;
  Time end{};
  Duration time{};                      ///< What it added to the device's busy time.
  std::optional<DeviceTimes> stamps{};  ///< Set if the time is from the device's clock.

  /// For how long the host saw it running. Unlike a `time` from the host's clock, this does not grow while the process
  /// is stopped.
  Duration watched_time{};

  /// `time`, less most of what a stop of the process may have added to it.
  Duration time_without_stops{};

  bool has_overlapped = false;  ///< It ran beside another submission, so `time` is less than its running time.
  bool was_stopped = false;     ///< The process stood still meanwhile, so `time` may be far too long.

  Duration command_time{};  ///< The sum of `time` over its command's submissions so far, with this one.

  Timing timing() const { return !stamps ? Timing::by_host : has_overlapped ? Timing::overlapped : Timing::exact; }
};

enum class Readiness {
  waiting,  ///< For an event of the driver's, which has to be polled.
  dormant,  ///< For something that will wake the scheduler: a build, a resume, the end of a submission.
  ready,
  done,  ///< It needs no more turns, so the next command in its queue may be polled.
};

/// Something that takes turns on a device. Only the dispatch thread calls these, holding no lock but the runtime's
/// step lock. None may block or throw: a failure ends the command.
class Command {
 public:
  virtual ~Command() = default;

  /// Called while the command is first in its queue.
  virtual Readiness poll(const Constraints& constraints) = 0;

  /// Called while it is dormant, to tell the user of a long wait. Returns when to call again.
  virtual Time announce_wait(Time /*now*/) { return never; }

  /// The event that `waiting` is for.
  virtual cl_event awaited_event() const = 0;

  /// Called when ready: how long its next submission should last. Zero if that is not known.
  virtual Duration next_time(const Constraints& constraints) const = 0;

  /// Called when ready. Empty if nothing went to the device after all.
  virtual std::optional<Submission> submit(const Constraints& constraints) = 0;

  /// How long `submission` should take by what is known now, and the likely error of that as a fraction.
  virtual Duration expected_time(const Submission& submission) const = 0;
  virtual double spread() const = 0;

  /// Called for each of its submissions, in order. Returns whether the device should now be left free for a frame.
  virtual bool complete(const Submission& submission, const Outcome& outcome, const Constraints& constraints) = 0;

  /// Ends the command at once if it has been cancelled, wherever it stands in its queue. While the scheduler is
  /// closing, a paused command is treated as cancelled, since nobody may ever resume it.
  virtual void honour_cancellation(bool /*is_closing*/) {}

  /// Other commands are about to overtake this one's outstanding submissions, and must not be queued behind them.
  virtual void make_way() {}

  /// Called at each step while `submission` runs well past its expected time. Returns whether its result is wanted.
  virtual bool is_still_wanted(const Submission& /*submission*/, Duration /*running*/) { return true; }

  /// The scheduler gives up on the device: fail now, and release nothing of the driver's, as that may block. Returns a
  /// gate that has to stay closed until the outstanding submissions have ended, if there is one.
  virtual EventHandle abandon(const std::string& cause) = 0;

  /// The scheduler counts each submission that ends. Returns the sum so far.
  Duration add_device_time(Duration time) { return device_time_ += time; }

 private:
  Duration device_time_{};
};

}  // namespace clslice
