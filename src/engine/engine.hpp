#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "engine/bypass.hpp"
#include "engine/observer.hpp"
#include "engine/timeline.hpp"
#include "policy/pacer.hpp"

namespace clslice {

/// What a job needs to reach its engine. It outlives the engine, as a job may.
struct EngineLink {
  std::shared_ptr<Wakeup> wakeup;
  std::atomic<bool> has_cancellation{false};
};

/// Shares one device's time among the work submitted to it: observe finished turns, pick who is next, let it submit.
class Engine {
 public:
  enum class Mode {
    running,
    stopped,  ///< Turns in flight are seen to their end, and no more are given.
    closing,  ///< Running, until all its work has ended.
  };

  Engine(const DeviceInfo& device, const Profile& profile, const Observers& observers,
         const std::shared_ptr<Wakeup>& wakeup);

  // These are thread-safe.

  Bypass bypass;

  /// Work with the same non-null `order` becomes ready in the order given, so only the first of it is polled.
  void submit(const void* order, std::shared_ptr<Work> work);

  /// `options` has a budget and a share.
  void configure(const Options& options);
  Terms terms() const;

  const std::shared_ptr<EngineLink>& link() const { return link_; }

  // These are for one thread at a time.

  /// Does what can be done at `now` without blocking, and returns when to call again, unless the wakeup rings first.
  Time step(Time now, Mode mode);

  bool is_idle() const;
  bool has_turns_in_flight() const { return !timeline_.is_empty(); }

 private:
  struct Lane {
    const void* order = nullptr;
    std::deque<std::shared_ptr<Work>> works;
    std::shared_ptr<FairTurns::Account> account = std::make_shared<FairTurns::Account>();
    Work::State state = Work::State::waiting;
    bool has_callback = false;
  };

  Terms admit(Time now, bool is_closing);
  void finish_turns(Time now, const Terms& terms);
  Lane* poll_lanes(const Terms& terms);
  void poll_lane(Lane& lane, const Terms& terms);
  void give_turn(Lane& lane, Time now, const Terms& terms);

  const DeviceInfo& device_;
  const Profile& profile_;
  const Observers& observers_;
  const std::shared_ptr<EngineLink> link_;

  mutable std::mutex mutex_;  // Guards only these two, and nothing is called under it.
  std::vector<std::pair<const void*, std::shared_ptr<Work>>> arrivals_;
  Terms terms_;

  std::list<Lane> lanes_;
  std::unordered_map<const void*, Lane*> ordered_lanes_;
  std::size_t waiting_lanes_ = 0;
  std::size_t poll_window_ = 0;
  Time last_change_{};
  Timeline timeline_;
  FairTurns turns_;
  Pacer pacer_;
};

}  // namespace clslice
