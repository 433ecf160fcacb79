#include "scheduler/timeline.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

// Polling backs off in proportion to the wait so far, which bounds both its cost and the time lost to it.
constexpr double overdue_per_poll = 8;
constexpr Duration longest_poll{2};

// The longest sleep while a submission runs. After one very slow submission the next is expected to be as slow, but may
// well end much sooner.
constexpr Duration longest_look_away{16};

// A longer gap between two polls means that the process was stopped, as by Ctrl-Z. A CPU device was then stopped too.
constexpr Duration longest_absence{250};

constexpr Duration shortest_time = std::chrono::nanoseconds(100);

constexpr std::size_t most_outstanding = 32;

// A driver that refuses every flush for this long has lost its context, and will run nothing more.
constexpr Duration longest_unflushed = std::chrono::seconds(2);

cl_int status_of(Outstanding& outstanding) {
  Submission& submission = outstanding.submission;
  if (submission.flush_status != CL_SUCCESS) submission.flush_status = flush_queue_of(submission.event.get());
  const cl_int status = execution_status(submission.event.get());
  const bool is_lost =
      status == CL_QUEUED && submission.flush_status != CL_SUCCESS && outstanding.watched_time > longest_unflushed;
  return is_lost ? submission.flush_status : status;
}

}  // namespace

std::optional<DeviceTimes> Timeline::sane_stamps(const Outstanding& outstanding, Time now) const {
  if (profile_.clock != Profile::Clock::device || outstanding.submission.kind == Submission::Kind::batch)
    return std::nullopt;
  const std::optional<DeviceTimes> stamps = device_times(outstanding.submission.event.get());
  return stamps && stamps->fits_in(now - outstanding.submitted) ? stamps : std::nullopt;
}

// A submission that overlapped the previous one is charged only for the time that it added. If it even ended first, it
// has delayed the previous one, so that one's time is divided between them in proportion to their expected times. The
// later one's part is limited to how long it ran.
void Timeline::charge_by_stamps(Completion& completion, Completion* before) {
  Outcome& outcome = completion.outcome;
  const DeviceTimes& stamps = *outcome.stamps;
  const Duration expected = completion.outstanding.expected_time();
  const bool has_overtaken = before != nullptr && before->outcome.stamps && stamps.end <= last_device_end_ &&
                             before->outcome.stamps->start < stamps.end &&
                             std::min(expected, before->outstanding.expected_time()) > Duration{};
  if (has_overtaken) {
    Outcome& delayed = before->outcome;
    const Duration part = delayed.time * (expected / (expected + before->outstanding.expected_time()));
    outcome.time = std::max(std::min(part, stamps.running_time()), shortest_time);
    delayed.time = std::max(delayed.time - outcome.time, shortest_time);
    delayed.time_without_stops = std::min(delayed.time_without_stops, delayed.time);
    outcome.has_overlapped = delayed.has_overlapped = true;
    return;
  }
  outcome.has_overlapped = stamps.start < last_device_end_ && last_device_end_ < stamps.end;
  outcome.time = stamps.until_end(outcome.has_overlapped ? last_device_end_ : stamps.start);
  last_device_end_ = stamps.end;
}

std::vector<Completion> Timeline::collect(Time now) {
  std::vector<Completion> completions;
  Duration all_expected{};
  const auto asked = std::chrono::steady_clock::now();
  for (Outstanding& outstanding : outstanding_) {
    const Duration absence = now - std::max(last_look_, outstanding.submitted) - outstanding.blocked_time;
    outstanding.was_stopped |= absence > longest_absence && absence > longest_absence + outstanding.expected_time();
  }
  for (Outstanding& outstanding : outstanding_) {
    const cl_int status = outstanding.submission.event                 ? status_of(outstanding)
                          : expected_end(completions.size() + 1) > now ? CL_RUNNING
                                                                       : CL_COMPLETE;
    if (status > CL_COMPLETE) break;
    all_expected += outstanding.expected_time();
    completions.push_back({{}, {status, now}});
  }

  // On rusticl a query waits while the command runs, so the answer describes a later moment.
  const bool has_asked = is_real_time_ && !outstanding_.empty() && outstanding_.front().submission.event;
  const Duration waited = has_asked ? Duration(std::chrono::steady_clock::now() - asked) : Duration{};
  if (waited > longest_absence / 2) outstanding_.front().blocked_time += waited;
  if (has_asked && !completions.empty()) {
    now += waited;
    outstanding_.front().watched_time += std::min(waited, longest_absence);
    for (Completion& completion : completions) completion.outcome.end = now;
  }

  Completion* before = nullptr;
  for (Completion& completion : completions) {
    auto& [outstanding, outcome] = completion;
    outstanding = std::move(outstanding_.front());
    outstanding_.pop_front();
    const Time start = std::min(std::max(outstanding.submitted, last_end_), now);
    const Duration expected = outstanding.expected_time();
    outcome.watched_time = outstanding.watched_time;
    outcome.was_stopped = outstanding.was_stopped;
    outcome.stamps = sane_stamps(outstanding, now);
    if (const std::optional<DeviceTimes>& stamps = outcome.stamps) {
      // The time of the enqueue is known on both clocks, so it converts the device's times to the host's.
      outcome.end = std::min(outstanding.submitted + stamps->until_end(stamps->queued), now);
      charge_by_stamps(completion, before);
    } else {
      if (!outstanding.submission.event) {
        outcome.end = std::min(start + expected, now);
      } else if (all_expected > expected) {
        // Submissions that are found finished at the same poll divide the time in proportion to their expected times.
        outcome.end = start + (now - start) * (expected / all_expected);
      }
      // Any time past the poll that was due means that the host was stopped, as by Ctrl-Z, and is not counted.
      const Duration credible =
          outcome.watched_time + outstanding.blocked_time + expected + 4 * std::max(profile_.poll, longest_poll);
      outcome.time = std::clamp<Duration>(outcome.end - start, shortest_time, credible);
    }
    outcome.time_without_stops = std::min(outcome.time, std::max(outcome.watched_time, expected) + longest_absence);
    has_device_clock_ = outcome.stamps.has_value();
    all_expected -= expected;
    last_end_ = std::max(last_end_, outcome.end);
    before = &completion;
  }

  if (!outstanding_.empty()) {
    Outstanding& running = outstanding_.front();
    const Time since = std::max({running.submitted, last_end_, last_look_});
    running.watched_time += std::clamp<Duration>(now - since, {}, longest_absence);
  }
  last_look_ = now;
  return completions;
}

Timeline Timeline::split_off() {
  std::deque<Outstanding> moved = std::exchange(outstanding_, {});
  Timeline older = *this;
  older.outstanding_ = std::move(moved);
  return older;
}

void Timeline::restart_from(Time end) {
  last_end_ = std::max(last_end_, end);
  if (!outstanding_.empty()) running().watched_time = running().compile_time = {};
}

Time Timeline::having_run_for(Duration time) const {
  return outstanding_.empty() ? never : last_look_ + time - outstanding_.front().watched_time;
}

Time Timeline::expected_end(std::size_t count) const {
  Time end = last_end_;
  for (std::size_t i = 0; i < count; ++i)
    end = std::max(end, outstanding_[i].submitted) + outstanding_[i].expected_time();
  return end;
}

Time Timeline::ideal_feed(const Constraints& constraints) const {
  const auto may_follow = [&](const Outstanding& outstanding) {
    return outstanding.submission.is_predictable && outstanding.expected_time() <= constraints.budget;
  };
  if (constraints.share < 1 || !std::all_of(outstanding_.begin(), outstanding_.end(), may_follow)) return never;
  const Outstanding& last = outstanding_.back();
  const Duration needed = profile_.lead + 2 * last.command->spread() * last.expected_time();
  // The groups of a long wave end at very different times. So the next submission is queued as early as the budget
  // allows, to fill the units that become idle first.
  const bool may_fill_tail =
      profile_.overlap && last.submission.kind == Submission::Kind::launch && next_time_ > Duration{};
  const Duration most_overlap = last.expected_time() / (last.submission.slice.is_paired ? 1 : 2);
  const Duration spare = std::min(constraints.limits.target - next_time_, most_overlap);
  const Time feed = expected_end() - (may_fill_tail ? std::max(needed, spare) : needed);
  const bool has_head_start = profile_.overlap && profile_.gives_head_start(last.expected_time());
  return has_head_start ? std::max(feed, last.submitted + profile_.head_start()) : feed;
}

Time Timeline::feed_time(const Constraints& constraints) const {
  if (outstanding_.empty()) return last_end_;
  // The running submission may be late, and then nothing more must pile up behind it.
  const bool has_room = outstanding_.size() < most_outstanding && expected_end() - expected_end(1) < profile_.lead;
  return has_room ? ideal_feed(constraints) : never;
}

Duration Timeline::poll_interval(Duration overdue) const {
  return std::max(profile_.poll, std::min(overdue / overdue_per_poll, longest_poll));
}

Time Timeline::next_look(Time now, const Constraints& constraints, bool has_more) {
  if (outstanding_.empty()) return never;
  if (!outstanding_.front().submission.event) return expected_end(1);

  // With timestamps, a slice's end can be read afterwards. So the thread needs to wake only once for each slice, to
  // submit the next.
  if (has_device_clock_ && has_more && !outstanding_.front().submission.is_awaited) {
    const Time feed = ideal_feed(constraints);
    if (feed != never && feed > now && feed >= expected_end(outstanding_.size() - 1)) return feed;
  }
  return look_closely(now);
}

Time Timeline::look_closely(Time now) {
  Outstanding& running = outstanding_.front();
  if (profile_.waiting == Profile::Waiting::callback && !std::exchange(running.has_callback, true)) {
    wakeup_.ring_after(running.submission.event.get());
  }
  // Sleeping for half of the remaining time notices an early end too, at the cost of a few more wake-ups.
  const Duration left = expected_end(1) - now;
  return now +
         (left.count() > 0 ? std::max(profile_.poll, std::min(left / 2, longest_look_away)) : poll_interval(-left));
}

}  // namespace clslice
