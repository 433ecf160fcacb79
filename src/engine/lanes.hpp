#pragma once

#include <deque>
#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "engine/task_state.hpp"
#include "engine/wakeup.hpp"
#include "engine/work.hpp"
#include "platform/profile.hpp"

namespace clslice {

/// Work, and on whose behalf it runs.
struct Entrant {
  std::shared_ptr<Work> work;
  Claim claim;
  std::shared_ptr<Release> release;
};

/// Work that becomes ready in order, as that of one queue does.
struct Lane {
  const void* order = nullptr;
  std::deque<Entrant> entrants;
  std::shared_ptr<Turns::Account> account;
  Time last_turn{};
  Work::State state = Work::State::waiting;
  bool has_callback = false;

  /// Until then it is likely to become ready, so less urgent lanes should not take the device from under it.
  Time expected_by{};

  /// The start of a window that it has stood back for since its last turn.
  Time stood_back_for = never;

  const Entrant& front() const { return entrants.front(); }
};

/// All the work that still needs turns on a device, and which of it is ready. For the dispatch thread only.
class Lanes {
 public:
  Lanes(const Profile& profile, Wakeup& wakeup) : profile_(profile), wakeup_(wakeup) {}

  /// Work with the same non-null `order` shares a lane. Returns the lane if that is new.
  Lane* add(const void* order, Entrant entrant);

  /// Of all work if `is_thorough`, and else of the first in each lane.
  void honour_cancellations(bool is_thorough, bool is_closing);

  /// Brings each lane's state up to date, and drops the lanes that have emptied.
  void poll(const Terms& terms);

  bool is_empty() const { return lanes_.empty(); }
  bool has_waiting() const { return waiting_ != 0; }

  auto begin() { return lanes_.begin(); }
  auto end() { return lanes_.end(); }

 private:
  void poll(Lane& lane, const Terms& terms);

  const Profile& profile_;
  Wakeup& wakeup_;
  std::list<Lane> lanes_;
  std::unordered_map<const void*, Lane*> ordered_;

  // With an account each, a supply of new unordered launches would always be owed more than anyone else.
  std::shared_ptr<Turns::Account> unordered_account_ = std::make_shared<Turns::Account>();

  std::size_t waiting_ = 0;
  std::size_t poll_window_ = 0;
};

}  // namespace clslice
