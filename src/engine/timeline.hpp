#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/time.hpp"
#include "engine/task_state.hpp"
#include "engine/wakeup.hpp"
#include "engine/work.hpp"
#include "platform/profile.hpp"

namespace clslice {

/// A turn that has been submitted and not yet seen to end.
struct Flight {
  std::shared_ptr<Work> work;
  std::shared_ptr<Turns::Account> account;
  std::shared_ptr<Release> release;
  Turn turn;
  Time submitted;
  Duration charged{};
  bool has_callback = false;
  Duration watched_time{};  ///< As in Outcome.

  Duration expected_time() const { return work->expected_time(turn); }
};

struct Landing {
  Flight flight;
  Outcome outcome;
};

/// What is on the device, and when it should end: the running turn, and just enough behind it to keep it fed.
/// It decides when to look at the device, and when to feed it. For the dispatch thread only.
class Timeline {
 public:
  Timeline(const Profile& profile, Wakeup& wakeup) : profile_(profile), wakeup_(wakeup) {}

  bool is_empty() const { return flights_.empty(); }

  const std::deque<Flight>& flights() const { return flights_; }

  void add(Flight flight) { flights_.push_back(std::move(flight)); }

  /// Removes the flights that have ended, and times them.
  std::vector<Landing> land(Time now);

  /// When all that is in flight should have ended.
  Time expected_end() const { return expected_end(flights_.size()); }

  /// How long the next turn should take, or zero if that is not known.
  void expect_next(Duration time) { next_time_ = time; }

  /// From when another turn may be queued behind those in flight. `never` until something lands, if that is first.
  Time feed_time(const Terms& terms) const;

  /// When to call land() next. With `has_more`, there is a turn to submit as soon as there is room.
  Time next_look(Time now, const Terms& terms, bool has_more);

  /// The pause before looking again at something that has been overdue for `overdue`.
  Duration poll_interval(Duration overdue) const;

 private:
  Time expected_end(std::size_t count) const;
  std::optional<DeviceTimes> sane_stamps(const Flight& flight, Time now) const;
  void charge_by_stamps(Landing& landing, Landing* before);
  Time ideal_feed(const Terms& terms) const;
  Time look_closely(Time now);

  const Profile& profile_;
  Wakeup& wakeup_;
  std::deque<Flight> flights_;
  Duration next_time_{};
  Time last_end_{};
  Time last_look_{};
  cl_ulong last_device_end_ = 0;
  bool has_device_clock_ = false;  // Whether the last landing had sane timestamps.
};

}  // namespace clslice
