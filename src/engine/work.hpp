#pragma once

#include <optional>

#include "clslice/schedule.hpp"
#include "core/time.hpp"
#include "driver/commands.hpp"
#include "slicing/cost_model.hpp"

namespace clslice {

class Kernel;

/// The options in force for a turn.
struct Terms {
  Duration budget{};
  double share = 1;
  Count max_groups = most_groups;
  Limits limits;
  Policy policy = Policy::priority;
};

/// What one turn put on the device: a slice, or a batch of short launches.
struct Turn {
  EventHandle event;              ///< Ends with the turn. Without one, the turn is taken to last as long as expected.
  bool is_predictable = false;    ///< Its time is known well enough to queue another turn behind it.
  bool is_awaited = false;        ///< Its end frees the program's queue, so should be noticed at once.
  bool may_be_compiling = false;  ///< It is the first of its kernel, which some drivers compile only now.

  const Kernel* kernel = nullptr;  ///< Null for a batch, which leaves the next four empty as well.
  SlicePlan slice;
  Count first_group = 0;  ///< How many of the launch's groups were submitted before it.
  Count total_groups = 0;
  Count loop_slice = 0;  ///< Its number, from 1, in a launch with a marked loop. Such slices may share a first group.

  Count launches = 0;  ///< In a batch.
};

struct Outcome {
  cl_int status = CL_COMPLETE;
  Time end{};
  Duration time{};                      ///< What it added to the device's busy time.
  std::optional<DeviceTimes> stamps{};  ///< Set if the time is from the device's clock.

  /// For how long the host saw it running. Unlike the host's `time`, this does not grow while the process is stopped.
  Duration watched_time{};

  /// `time`, less most of what a stop of the process may have added to it.
  Duration time_without_stops{};

  bool has_overlapped = false;  ///< With another turn, so that `time` is less than it ran for.

  Timing timing() const { return !stamps ? Timing::by_host : has_overlapped ? Timing::overlapped : Timing::exact; }
};

/// Something that takes turns on a device. Only the dispatch thread calls these, holding no lock. None may block,
/// or throw: a failure ends the work.
class Work {
 public:
  enum class State {
    waiting,  ///< For an event of the driver's, which has to be polled.
    dormant,  ///< For something that will wake the engine: a build, a resume, its own turn on the device.
    ready,
    done,  ///< It needs no more turns, so the next in its queue may be polled.
  };

  virtual ~Work() = default;

  /// Called while the work is first in its queue.
  virtual State poll(const Terms& terms) = 0;

  /// The event that `waiting` is for.
  virtual cl_event awaited_event() const = 0;

  /// Called when ready: how long the turn that it would take on these terms should last. Zero if that is not known.
  virtual Duration next_turn_time(const Terms& /*terms*/) const { return {}; }

  /// Called when ready. Empty if nothing went to the device after all.
  virtual std::optional<Turn> take_turn(const Terms& terms) = 0;

  /// How long `turn` should take by what is known now, and the likely error of that as a fraction.
  virtual Duration expected_time(const Turn& turn) const = 0;
  virtual double spread() const = 0;

  /// Called for each turn, in order. Returns whether the device should now be left free for a frame.
  virtual bool finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) = 0;

  /// Ends at once if it has been cancelled, wherever it stands in its queue. When the engine is closing, being
  /// paused counts as cancelled, since nobody need come to resume it.
  virtual void honour_cancellation(bool is_closing) = 0;

  /// Called at each step while `turn` runs well past its expected time. Returns whether its result is still wanted.
  virtual bool turn_is_late(const Turn& /*turn*/, Duration /*running*/) { return true; }

  /// The engine is closing, and gives up on a device that is stuck: fail now, and release nothing of the driver's, as
  /// that may block. Returns a gate that has to stay closed until the turns in flight have ended, if there is one.
  virtual EventHandle abandon() { return {}; }
};

}  // namespace clslice
