#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/time.hpp"
#include "platform/profile.hpp"
#include "scheduler/command.hpp"
#include "scheduler/task_state.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

/// A submission that has not yet been seen to end.
struct Outstanding {
  std::shared_ptr<Command> command;
  std::shared_ptr<Turns::Account> account;
  std::shared_ptr<Release> release;
  Submission submission;
  Time submitted;
  Duration charged{};
  const void* sequence = nullptr;  ///< As in Lane.

  bool has_callback = false;
  Duration watched_time{};   ///< As in Outcome.
  Duration compile_time{};   ///< The part of that which the driver seems to have spent compiling.
  Duration blocked_time{};   ///< For how long the driver kept queries of its status waiting.
  bool is_reported = false;  ///< As an overrun.
  bool was_stopped = false;  ///< As in Outcome.

  Duration expected_time() const { return command->expected_time(submission); }
};

struct Completion {
  Outstanding outstanding;
  Outcome outcome;
};

/// Submissions that run one after another, and when they should end: the running one, and just enough behind it to keep
/// the device busy. It decides when to poll the device, and when to *feed* it, which means to submit more. For the
/// dispatch thread only.
class Timeline {
 public:
  Timeline(const Profile& profile, Wakeup& wakeup, bool is_real_time)
      : profile_(profile), wakeup_(wakeup), is_real_time_(is_real_time) {}

  bool is_empty() const { return outstanding_.empty(); }

  const std::deque<Outstanding>& outstanding() const { return outstanding_; }
  Outstanding& running() { return outstanding_.front(); }

  void add(Outstanding outstanding) { outstanding_.push_back(std::move(outstanding)); }

  /// Removes the submissions that have ended, and times them.
  std::vector<Completion> collect(Time now);

  /// Moves all that is outstanding to a timeline of its own, which is returned.
  Timeline split_off();

  /// Says that a submission on an older timeline ended at `end`. Many devices start this timeline's submissions only
  /// then.
  void restart_from(Time end);

  /// When all that is outstanding should have ended.
  Time expected_end() const { return expected_end(outstanding_.size()); }

  /// When the running submission will have run for `time`. Valid after collect().
  Time having_run_for(Duration time) const;

  /// How long the next submission should take, or zero if that is not known.
  void expect_next(Duration time) { next_time_ = time; }

  /// From when another submission may be queued. `never` if an outstanding one has to end first.
  Time feed_time(const Constraints& constraints) const;

  /// When to call collect() next. With `has_more`, there is something to submit as soon as there is room.
  Time next_look(Time now, const Constraints& constraints, bool has_more);

  /// How long to wait before polling again something that is late by `overdue`.
  Duration poll_interval(Duration overdue) const;

 private:
  Time expected_end(std::size_t count) const;
  std::optional<DeviceTimes> sane_stamps(const Outstanding& outstanding, Time now) const;
  void charge_by_stamps(Completion& completion, Completion* before);
  Time ideal_feed(const Constraints& constraints) const;
  Time look_closely(Time now);

  const Profile& profile_;
  Wakeup& wakeup_;
  bool is_real_time_;
  std::deque<Outstanding> outstanding_;
  Duration next_time_{};
  Time last_end_{};
  Time last_look_{};
  cl_ulong last_device_end_ = 0;
  bool has_device_clock_ = false;  // Whether the last completion had sane timestamps.
};

}  // namespace clslice
