#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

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
  Engine(const Profile& profile, const std::shared_ptr<Wakeup>& wakeup);

  // These are thread-safe.

  /// Work with the same non-null `order` becomes ready in the order given, so only the first of it is polled.
  void submit(const void* order, std::shared_ptr<Work> work);

  /// `options` has a budget and a share.
  void configure(const Options& options);
  Terms terms() const;

  const std::shared_ptr<EngineLink>& link() const { return link_; }

  // These are for one thread at a time.

  /// Does what can be done at `now` without blocking, and returns when to call again, unless the wakeup rings first.
  Time step(Time now, bool is_closing);

  bool is_idle() const;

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

  const Profile& profile_;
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
