#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/arbiter.hpp"
#include "engine/bypass.hpp"
#include "engine/calendar.hpp"
#include "engine/lanes.hpp"
#include "engine/observer.hpp"
#include "engine/overrun_watch.hpp"
#include "engine/timeline.hpp"
#include "policy/pacer.hpp"

namespace clslice {

/// What a job needs to reach its engine. It outlives the engine, as a job may.
struct EngineLink {
  std::shared_ptr<Wakeup> wakeup;
  std::atomic<bool> has_cancellation{false};
  const Process process{};

  /// Set where there is no dispatch thread, so that whoever waits must step: once, and then sleep at most until then.
  std::function<void(Time)> drive;
};

/// Shares one device's time among the work submitted to it: observe finished turns, pick who is next, let it submit.
class Engine {
 public:
  enum class Mode {
    running,
    stopped,  ///< Turns in flight are seen to their end, and no more are given.
    closing,  ///< Running, but with no more releases, until all its work has ended.
  };

  Engine(const DeviceInfo& device, const Profile& profile, const Observers& observers,
         const std::shared_ptr<Wakeup>& wakeup, const Calendar::Warn& warn, const Arbiter::Surroundings& surroundings);

  // These are thread-safe.

  Arbiter arbiter;
  Bypass bypass{arbiter};
  Calendar calendar;

  /// Work with the same non-null `order` becomes ready in the order given, so only the first of it is polled.
  /// Inside a task's callback, it belongs to that release and has its claim.
  void submit(const void* order, std::shared_ptr<Work> work, const Claim& claim = {});

  /// `options` has a budget and a share.
  void configure(const Options& options);
  Terms terms() const;

  Admission admission(const std::optional<TaskSpec>& candidate) const;

  const std::shared_ptr<EngineLink>& link() const { return link_; }

  // These are for one thread at a time.

  /// Does what can be done at `now` without blocking, and returns when to call again, unless the wakeup rings first.
  Time step(Time now, Mode mode);

  bool is_idle() const;
  /// It gave up, while closing, on a turn that did not return. It then counts as idle, and must never be destroyed.
  bool is_abandoned() const { return is_abandoned_; }
  bool has_turns_in_flight() const { return !timeline_.is_empty(); }

 private:
  /// Who is next, from when, and on what terms.
  struct Offer {
    Lane* lane = nullptr;
    Turns::Choice choice;
    Terms terms;
    Time from = never;
  };

  Allowance settle_terms();
  Terms look_around(Time now);
  void admit(Time now, bool is_closing);
  void finish_turns(Time now, const Terms& terms);
  Time abandon_lanes();
  Offer make_offer(Time now, const Terms& terms);
  Time arbitrate(Offer& offer, Time now);
  void keep_window_free(Offer& offer, Time now);
  void give_turn(const Offer& offer, Time now);

  /// How long a job takes to become ready once nothing is in its way.
  Duration readying_time() const { return 2 * profile_.lead; }

  const DeviceInfo& device_;
  const Profile& profile_;
  const Observers& observers_;
  const std::shared_ptr<EngineLink> link_;

  mutable std::mutex mutex_;  // Guards only these three, and only the arbiter is called under it.
  std::vector<std::pair<const void*, Entrant>> arrivals_;
  Terms terms_;
  Duration longest_stand_back_{};  // The most idle time that keeping a window free has recently cost.

  Allowance reported_allowance_;
  Lanes lanes_;
  Time last_change_{};
  Timeline timeline_;
  Turns turns_;
  Pacer pacer_;
  OverrunWatch overruns_{device_, observers_};
  bool is_abandoned_ = false;
};

}  // namespace clslice
