#include "engine/timeline.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

// Polling backs off in proportion to the wait so far, which bounds both its cost and the time lost to it.
constexpr double overdue_per_poll = 8;
constexpr Duration longest_poll{2};

// A device time that is longer than the host saw, by more than this, is not a time at all.
constexpr double clock_tolerance = 1.1;
constexpr Duration clock_slack{0.1};

}  // namespace

std::vector<Landing> Timeline::land(Time now) {
  std::vector<Landing> landings;
  Duration all_expected{};
  while (!flights_.empty()) {
    const cl_int status = execution_status(flights_.front().turn.event.get());
    if (status > CL_COMPLETE) {
      flights_.front().last_seen_running = now;
      break;
    }
    all_expected += flights_.front().expected_time();
    landings.push_back({std::move(flights_.front()), {status}, now});
    flights_.pop_front();
  }

  for (auto& [flight, outcome, end] : landings) {
    const Time start = std::min(std::max(flight.submitted, last_end_), now);
    const auto times = profile_.clock == Profile::Clock::device ? device_times(flight.turn.event.get()) : std::nullopt;
    has_device_clock_ = times && times->running <= (now - flight.submitted) * clock_tolerance + clock_slack;
    if (has_device_clock_) {
      // The enqueue is a moment known on both clocks, so they need no other comparison.
      end = std::min(flight.submitted + times->since_queued, now);
      outcome = {outcome.status, times->running, true};
    } else {
      // Two that are found ended together share the time as they were expected to.
      const Duration expected = flight.expected_time();
      if (all_expected > expected) end = start + (now - start) * (expected / all_expected);
      outcome.time = end - start;
      outcome.watched_time = std::max(flight.last_seen_running, start) - start;
    }
    all_expected -= flight.expected_time();
    last_end_ = end;
  }
  return landings;
}

Time Timeline::expected_end(std::size_t count) const {
  Time end = last_end_;
  for (std::size_t i = 0; i < count; ++i) end = std::max(end, flights_[i].submitted) + flights_[i].expected_time();
  return end;
}

Duration Timeline::lead(const Flight& flight) const {
  return profile_.lead + 2 * flight.work->spread() * flight.expected_time();
}

Time Timeline::feed_time(const Terms& terms) const {
  if (flights_.empty()) return last_end_;
  const Flight& running = flights_.front();
  const bool may_follow = running.turn.is_predictable && running.expected_time() <= terms.budget && terms.share >= 1;
  return flights_.size() == 1 && may_follow ? expected_end(1) - lead(running) : never;
}

Duration Timeline::poll_interval(Duration overdue) const {
  return std::max(profile_.poll, std::min(overdue / overdue_per_poll, longest_poll));
}

Time Timeline::next_look(Time now, const Terms& terms, bool has_more) {
  if (flights_.empty()) return never;

  // With timestamps, a slice's end can be read after the fact, so one wake-up per slice is enough: the one to feed.
  if (has_device_clock_ && has_more && !flights_.front().turn.is_awaited) {
    const Flight& last = flights_.back();
    const Time feed = flights_.size() == 1 ? feed_time(terms) : expected_end(2) - lead(last);
    if (last.turn.is_predictable && feed != never && feed > now && feed >= expected_end(flights_.size() - 1))
      return feed;
  }
  return look_closely(now);
}

Time Timeline::look_closely(Time now) {
  Flight& running = flights_.front();
  if (profile_.waiting == Profile::Waiting::callback && !std::exchange(running.has_callback, true)) {
    wakeup_.ring_after(running.turn.event.get());
  }
  // Halving the distance notices an early end too, for a few wake-ups more.
  const Duration left = expected_end(1) - now;
  return now + (left.count() > 0 ? std::max(profile_.poll, left / 2) : poll_interval(-left));
}

}  // namespace clslice
