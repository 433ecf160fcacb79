#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/time.hpp"
#include "engine/wakeup.hpp"
#include "engine/work.hpp"
#include "platform/profile.hpp"
#include "policy/fair_turns.hpp"

namespace clslice {

/// A turn that has been submitted and not yet seen to end.
struct Flight {
  std::shared_ptr<Work> work;
  std::shared_ptr<FairTurns::Account> account;
  Turn turn;
  Time submitted;
  Duration charged{};
  bool has_callback = false;
  Time last_seen_running{};

  Duration expected_time() const { return work->expected_time(turn); }
};

struct Landing {
  Flight flight;
  Outcome outcome;
  Time end;
};

/// What is on the device, and when it should end: at most the running turn and one behind it.
/// It decides when to look at the device, and when to feed it. For the dispatch thread only.
class Timeline {
 public:
  Timeline(const Profile& profile, Wakeup& wakeup) : profile_(profile), wakeup_(wakeup) {}

  bool is_empty() const { return flights_.empty(); }

  void add(Flight flight) { flights_.push_back(std::move(flight)); }

  /// Removes the flights that have ended, and times them.
  std::vector<Landing> land(Time now);

  /// From when another turn may be queued behind the one in flight. `never` until something lands, if that is first.
  Time feed_time(const Terms& terms) const;

  /// When to call land() next. With `has_more`, there is a turn to submit as soon as there is room.
  Time next_look(Time now, const Terms& terms, bool has_more);

  /// The pause before looking again at something that has been overdue for `overdue`.
  Duration poll_interval(Duration overdue) const;

 private:
  Time expected_end(std::size_t count) const;
  Duration lead(const Flight& flight) const;
  Time look_closely(Time now);

  const Profile& profile_;
  Wakeup& wakeup_;
  std::deque<Flight> flights_;
  Time last_end_{};
  bool has_device_clock_ = false;  // Whether the last landing had sane timestamps.
};

}  // namespace clslice
