#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>

#include "policy/pacer.hpp"
#include "scheduler/arbiter.hpp"
#include "scheduler/bypass.hpp"
#include "scheduler/calendar.hpp"
#include "scheduler/device_setup.hpp"
#include "scheduler/lanes.hpp"
#include "scheduler/link.hpp"
#include "scheduler/timeline.hpp"

namespace clslice {

/// Shares one device's time among commands: it sees what has completed, picks whose turn is next, and lets it submit.
class Scheduler {
 public:
  enum class Mode {
    running,
    stopped,  ///< Outstanding submissions are still collected, but no more turns are given.
    closing,  ///< Runs until all commands have ended, but releases no more periodic tasks.
  };

  Scheduler(const DeviceSetup& device, const std::shared_ptr<Wakeup>& wakeup,
            const Arbiter::Surroundings& surroundings);

  // These are thread-safe.

  Arbiter arbiter;
  Bypass bypass{arbiter};
  Calendar calendar;

  /// Commands with the same non-null `order` become ready in the order given, so only the first of them is polled.
  /// Inside a task's callback, the command belongs to that release and has its rank.
  void add(const void* order, std::shared_ptr<Command> command, const Rank& rank = {});

  /// `options` has a budget and a share.
  void configure(const Options& options);
  Constraints constraints() const;

  Admission admission(const std::optional<TaskSpec>& candidate) const;

  const std::shared_ptr<SchedulerLink>& link() const { return link_; }

  /// Whether the scheduler has given up, either on a submission that did not return while it was closing, or after an
  /// exception in a step. It then fails every command, counts as idle, and must never be destroyed.
  bool is_abandoned() const { return is_abandoned_; }

  // These are for one thread at a time.

  /// Does what can be done at `now` without blocking, and returns when to call again, unless the wakeup rings first.
  Time step(Time now, Mode mode) noexcept;

  bool is_idle() const;
  bool has_outstanding() const { return !timeline_.is_empty() || !overdue_.empty(); }

 private:
  /// Who is next, from when, and under which constraints.
  struct Offer {
    Lane* lane = nullptr;
    Turns::Choice choice;
    Constraints constraints;
    Time from = never;
  };

  Time advance(Time now, Mode mode);
  Allowance settle_constraints();
  Constraints look_around(Time now);
  void admit(Time now, bool is_closing);
  void collect(Time now, const Constraints& constraints);
  void settle(const Completion& completion, Time now, const Constraints& constraints);
  bool is_stuck(Duration budget);
  Time abandon();
  bool may_pass(const Lane& lane, const Timeline& timeline, const Constraints& constraints) const;
  Time make_way(Time now, const Constraints& constraints);
  Offer make_offer(Time now, const Constraints& constraints);
  Time arbitrate(Offer& offer, Time now);
  void keep_window_free(Offer& offer, Time now);
  void give_turn(const Offer& offer, Time now);
  Time next_look(Time now, const Constraints& constraints, bool has_more);

  const DeviceSetup& device_;
  const Profile& profile_ = device_.profile;
  const std::shared_ptr<SchedulerLink> link_;

  mutable std::mutex mutex_;  // Guards only these three. No command is called under it.
  std::deque<std::pair<const void*, QueuedCommand>> arrivals_;  // A vector would keep the memory of its largest burst.
  Constraints constraints_;
  Duration longest_stand_back_{};  // The most idle time that keeping a window free has recently cost.

  Allowance reported_allowance_;
  Lanes lanes_;
  Time last_change_{};
  Timeline timeline_;

  // Submissions that ran past the budget, and that other lanes were allowed to overtake. Oldest first; none is empty.
  std::list<Timeline> overdue_;

  Count submissions_ = 0;
  Turns turns_;
  Pacer pacer_;
  std::atomic<bool> is_abandoned_{false};
  const char* abandoned_because_ = "its dispatcher was destroyed while a slice on its device did not return";
};

}  // namespace clslice
