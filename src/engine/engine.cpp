#include "engine/engine.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

// What a compositor needs for a frame. It is left free between turns that have to exceed the budget.
constexpr Duration frame_room{4};

// An out-of-order queue can have thousands of launches waiting, each in a lane of its own. A step polls the oldest
// few, and a window of as many that moves through the rest.
constexpr std::size_t polls_per_step = 32;

}  // namespace

Engine::Engine(const DeviceInfo& device, const Profile& profile, const Observers& observers,
               const std::shared_ptr<Wakeup>& wakeup)
    : device_(device),
      profile_(profile),
      observers_(observers),
      link_(std::make_shared<EngineLink>()),
      timeline_(profile, *wakeup) {
  link_->wakeup = wakeup;
}

void Engine::submit(const void* order, std::shared_ptr<Work> work) {
  {
    const std::lock_guard lock(mutex_);
    arrivals_.emplace_back(order, std::move(work));
  }
  link_->wakeup->ring();
}

void Engine::configure(const Options& options) {
  const Duration budget = *options.budget;
  const Duration target = profile_.queued_slices_yield ? budget : std::max(budget - profile_.lead, budget / 2);
  const Limits limits{target, profile_.watchdog.value_or(Duration::max()) / 2};
  {
    const std::lock_guard lock(mutex_);
    terms_ = {budget, *options.share, options.max_groups.value_or(most_groups), limits};
  }
  link_->wakeup->ring();
}

Terms Engine::terms() const {
  const std::lock_guard lock(mutex_);
  return terms_;
}

bool Engine::is_idle() const {
  const std::lock_guard lock(mutex_);
  return arrivals_.empty() && lanes_.empty() && timeline_.is_empty();
}

Time Engine::step(Time now, Mode mode) {
  const Terms terms = admit(now, mode == Mode::closing);
  finish_turns(now, terms);
  if (mode == Mode::stopped) {
    bypass.publish(now, {});
    return timeline_.next_look(now, terms, false);
  }

  Lane* next = poll_lanes(terms);
  const bool is_free = next == nullptr && terms.share >= 1;
  bypass.publish(std::max(timeline_.expected_end(), pacer_.rests_until(1)), is_free ? terms.limits.target : Duration{});
  const Time feed =
      std::max({timeline_.feed_time(terms), pacer_.rests_until(terms.share), bypass.busy_until() - profile_.lead});
  if (next != nullptr && feed <= now) {
    give_turn(*next, now, terms);
    return now;  // The driver may have taken a while, so the caller should read its clock again.
  }

  Time wake = timeline_.next_look(now, terms, next != nullptr);
  if (next != nullptr) wake = std::min(wake, feed);
  if (waiting_lanes_ != 0) wake = std::min(wake, now + timeline_.poll_interval(now - last_change_));
  return wake;
}

Terms Engine::admit(Time now, bool is_closing) {
  // Read first: a job that is cancelled by now has arrived by now.
  const bool has_cancellation = link_->has_cancellation.exchange(false);
  std::unique_lock lock(mutex_);
  auto arrivals = std::exchange(arrivals_, {});
  const Terms terms = terms_;
  lock.unlock();

  for (auto& [order, work] : arrivals) {
    const auto known = ordered_lanes_.find(order);
    Lane& lane = known != ordered_lanes_.end() ? *known->second : lanes_.emplace_back();
    lane.order = order;
    if (order != nullptr) ordered_lanes_[order] = &lane;
    if (lane.works.empty()) last_change_ = now;
    lane.works.push_back(std::move(work));
  }
  if (has_cancellation || is_closing) {
    for (Lane& lane : lanes_) {
      // A paused job further back is seen to when it comes to the front.
      const auto end = has_cancellation ? lane.works.end() : lane.works.begin() + 1;
      std::for_each(lane.works.begin(), end, [&](const auto& work) { work->honour_cancellation(is_closing); });
    }
  }
  return terms;
}

void Engine::finish_turns(Time now, const Terms& terms) {
  for (const auto& [flight, outcome] : timeline_.land(now)) {
    for (const auto& observer : observers_) observer->turn_ended(device_, flight.turn, outcome);
    const bool needs_room = flight.work->finish_turn(flight.turn, outcome, terms);
    pacer_.record(outcome.end, outcome.time, terms.share, needs_room ? std::min(frame_room, terms.budget) : Duration{});
    FairTurns::end_turn(*flight.account, flight.charged, outcome.time);
    if (flight.turn.is_awaited) last_change_ = now;
  }
}

Engine::Lane* Engine::poll_lanes(const Terms& terms) {
  poll_window_ = poll_window_ + polls_per_step < waiting_lanes_ ? poll_window_ + polls_per_step : 0;
  waiting_lanes_ = 0;
  Lane* next = nullptr;
  for (auto lane = lanes_.begin(); lane != lanes_.end();) {
    const std::size_t rank = waiting_lanes_;
    const bool is_due = rank < polls_per_step || (rank >= poll_window_ && rank < poll_window_ + polls_per_step);
    if (lane->state != Work::State::waiting || is_due) poll_lane(*lane, terms);
    if (lane->works.empty()) {
      ordered_lanes_.erase(lane->order);
      lane = lanes_.erase(lane);
      continue;
    }
    if (lane->state == Work::State::waiting) ++waiting_lanes_;
    if (lane->state == Work::State::ready && (next == nullptr || turns_.goes_before(*lane->account, *next->account))) {
      next = &*lane;
    }
    ++lane;
  }
  return next;
}

void Engine::poll_lane(Lane& lane, const Terms& terms) {
  while ((lane.state = lane.works.front()->poll(terms)) == Work::State::done) {
    lane.works.pop_front();
    lane.has_callback = false;
    if (lane.works.empty()) return;
  }
  if (lane.state == Work::State::waiting && profile_.flush_skips_waiting)
    flush_queue_of(lane.works.front()->awaited_event());
  if (lane.state == Work::State::waiting && profile_.waiting == Profile::Waiting::callback &&
      !std::exchange(lane.has_callback, true)) {
    link_->wakeup->ring_after(lane.works.front()->awaited_event());
  }
}

void Engine::give_turn(Lane& lane, Time now, const Terms& terms) {
  const std::shared_ptr<Work>& work = lane.works.front();
  std::optional<Turn> turn = work->take_turn(terms);
  if (!turn) return;
  const Duration expected = work->expected_time(*turn);
  turns_.begin_turn(*lane.account, expected);
  for (const auto& observer : observers_) observer->turn_began(device_, *turn, now, expected);
  timeline_.add({work, lane.account, std::move(*turn), now, expected});
}

}  // namespace clslice
