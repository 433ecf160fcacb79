#include "engine/engine.hpp"

#include <algorithm>

namespace clslice {
namespace {

// What a compositor needs for a frame. It is left free between turns that have to exceed the budget.
constexpr Duration frame_room{4};

constexpr double stand_back_decay = 0.99;

}  // namespace

Engine::Engine(const DeviceInfo& device, const Profile& profile, const Observers& observers,
               const std::shared_ptr<Wakeup>& wakeup, const Calendar::Warn& warn,
               const Arbiter::Surroundings& surroundings)
    : arbiter(device, surroundings, profile.poll, wakeup, warn),
      calendar(wakeup, warn),
      device_(device),
      profile_(profile),
      observers_(observers),
      link_(std::make_shared<EngineLink>()),
      lanes_(profile, *wakeup),
      timeline_(profile, *wakeup) {
  link_->wakeup = wakeup;
}

void Engine::submit(const void* order, std::shared_ptr<Work> work, const Claim& claim) {
  const std::shared_ptr<Release>& current = Release::current();
  const std::shared_ptr<Release> release = current && &current->runtime == link_->wakeup.get() ? current : nullptr;
  {
    const std::lock_guard lock(mutex_);
    arrivals_.emplace_back(order, Entrant{std::move(work), release ? release->claim : claim, release});
  }
  link_->wakeup->ring();
}

void Engine::configure(const Options& options) {
  arbiter.configure({*options.budget, *options.share, options.priority.value_or(Priority::normal)});
  {
    const std::lock_guard lock(mutex_);
    terms_.max_groups = options.max_groups.value_or(most_groups);
    terms_.policy = options.policy.value_or(Policy::priority);
  }
  settle_terms();
  link_->wakeup->ring();
}

Allowance Engine::settle_terms() {
  const std::lock_guard lock(mutex_);
  const Allowance allowance = arbiter.allowance();
  const Duration budget = terms_.budget = allowance.budget;
  const Duration target = profile_.queued_slices_yield ? budget : std::max(budget - profile_.lead, budget / 2);
  terms_.limits = {target, profile_.watchdog.value_or(Duration::max()) / 2, profile_.overlap};
  terms_.limits.lead = profile_.lead;
  terms_.share = allowance.share;
  return allowance;
}

Terms Engine::look_around(Time now) {
  arbiter.look(now);
  const Allowance allowance = settle_terms();
  if (std::exchange(reported_allowance_, allowance) != allowance) {
    for (const auto& observer : observers_) observer->allowance_changed(device_, allowance);
  }
  return terms();
}

Terms Engine::terms() const {
  const std::lock_guard lock(mutex_);
  return terms_;
}

Admission Engine::admission(const std::optional<TaskSpec>& candidate) const {
  std::unique_lock lock(mutex_);
  const Terms terms = terms_;
  const Duration overhead = profile_.lead + longest_stand_back_;
  lock.unlock();
  const Hindrance hindrance{terms.budget, terms.limits.target + profile_.lead, terms.share};
  return calendar.admission(candidate, terms.policy, hindrance, overhead);
}

bool Engine::is_idle() const {
  const std::lock_guard lock(mutex_);
  return arrivals_.empty() && (is_abandoned_ || (lanes_.is_empty() && timeline_.is_empty()));
}

Time Engine::step(Time now, Mode mode) {
  const Terms terms = look_around(now);
  if (!is_abandoned_) finish_turns(now, terms);
  const Time next_release = mode == Mode::running ? calendar.release_due(now) : never;
  admit(now, mode == Mode::closing);
  if (mode != Mode::running) calendar.suspend();
  if (is_abandoned_ || (overruns_.look(timeline_.flights(), terms) && mode == Mode::closing)) return abandon_lanes();
  if (mode == Mode::stopped) {
    bypass.publish(now, {});
    arbiter.ask(now, {false, has_turns_in_flight()});
    return timeline_.next_look(now, terms, false);
  }

  lanes_.poll(terms);
  Offer offer = make_offer(now, terms);
  const bool is_free = offer.lane == nullptr && terms.share >= 1 && calendar.is_empty();
  bypass.publish(std::max(timeline_.expected_end(), pacer_.rests_until(1)), is_free ? terms.limits.target : Duration{});
  const Time next_decision = arbitrate(offer, now);
  if (offer.from <= now) keep_window_free(offer, now);
  if (offer.from <= now) {
    give_turn(offer, now);
    return now;  // The driver may have taken a while, so the caller should read its clock again.
  }

  const Time wake =
      std::min({timeline_.next_look(now, terms, offer.lane != nullptr), offer.from, next_release, next_decision});
  return lanes_.has_waiting() ? std::min(wake, now + timeline_.poll_interval(now - last_change_)) : wake;
}

void Engine::admit(Time now, bool is_closing) {
  // Read first: a job that is cancelled by now has arrived by now.
  const bool has_cancellation = link_->has_cancellation.exchange(false);
  std::unique_lock lock(mutex_);
  auto arrivals = std::exchange(arrivals_, {});
  lock.unlock();

  for (auto& [order, entrant] : arrivals) {
    if (Lane* opened = lanes_.add(order, std::move(entrant))) {
      last_change_ = now;
      opened->expected_by = now + readying_time();
    }
  }
  // When closing, a paused job further back is seen to when it comes to the front.
  if (has_cancellation || is_closing) lanes_.honour_cancellations(has_cancellation, is_closing);
}

void Engine::finish_turns(Time now, const Terms& terms) {
  for (const auto& [flight, outcome] : timeline_.land(now)) {
    for (const auto& observer : observers_) observer->turn_ended(device_, flight.turn, outcome);
    const bool needs_room = flight.work->finish_turn(flight.turn, outcome, terms);
    pacer_.record(outcome.end, outcome.time, terms.share, needs_room ? std::min(frame_room, terms.budget) : Duration{});
    arbiter.turn_ended(now, outcome.end, outcome.time);
    Turns::end_turn(*flight.account, flight.charged, outcome.time);
    if (flight.release) flight.release->add_turn(outcome.time, now);
    if (!flight.turn.is_awaited) continue;
    last_change_ = now;
    for (Lane& lane : lanes_) {
      if (lane.account == flight.account) lane.expected_by = now + readying_time();
    }
  }
}

Time Engine::abandon_lanes() {
  is_abandoned_ = true;
  std::vector<std::shared_ptr<Work>> works;
  for (const Flight& flight : timeline_.flights()) works.push_back(flight.work);
  for (const Lane& lane : lanes_) {
    for (const Entrant& entrant : lane.entrants) works.push_back(entrant.work);
  }
  abandon_works(works, timeline_.flights());
  return never;
}

Engine::Offer Engine::make_offer(Time now, const Terms& terms) {
  std::vector<Lane*> ready;
  for (Lane& lane : lanes_) {
    if (lane.state == Work::State::ready) ready.push_back(&lane);
  }
  if (ready.empty()) return {};
  // Lanes that share an account go round in this order.
  std::stable_sort(ready.begin(), ready.end(),
                   [](const Lane* a, const Lane* b) { return a->last_turn < b->last_turn; });
  std::vector<Turns::Contender> contenders;
  contenders.reserve(ready.size());
  for (const Lane* lane : ready) contenders.push_back({lane->account.get(), lane->front().claim});

  const Turns::Choice choice = turns_.choose(contenders, terms.policy, terms.budget, now);
  timeline_.expect_next(ready[choice.index]->front().work->next_turn_time(terms));
  Offer offer{
      ready[choice.index], choice, terms,
      std::max({timeline_.feed_time(terms), pacer_.rests_until(terms.share), bypass.busy_until() - profile_.lead})};
  for (const Lane& lane : lanes_) {
    const bool is_imminent = lane.state != Work::State::ready && !choice.is_relief &&
                             outranks(terms.policy, lane.front().claim, offer.lane->front().claim);
    if (is_imminent) offer.from = std::max(offer.from, lane.expected_by);
  }
  return offer;
}

// Withdraws the offer while the turn is another process's. Returns when to ask again.
Time Engine::arbitrate(Offer& offer, Time now) {
  const Window frame = calendar.next_frame(now);
  const Window frame_after = frame.end == never ? frame : calendar.next_frame(frame.end + Lease::tick);
  const Decision decision = arbiter.ask(now, {offer.lane != nullptr,
                                              has_turns_in_flight(),
                                              last_change_ + readying_time(),
                                              pacer_.rests_until(1),
                                              {frame, frame_after}});
  if (!decision.is_our_turn && offer.lane != nullptr) {
    offer.lane->stood_back_for = never;  // The gap that it was waiting for may go to another.
    offer = {};
  }
  return decision.ask_again;
}

// The turn is cut to end before the window. If not even its shortest would, it waits until the window is over.
void Engine::keep_window_free(Offer& offer, Time now) {
  Lane& lane = *offer.lane;
  const Window window = earlier(earlier(calendar.next_frame(now), arbiter.next_frame(now)),
                                calendar.next_release(offer.terms.policy, lane.front().claim));
  if (window.start == never) return;
  const Duration launch = profile_.lead / 4;
  const Duration gap = window.start - launch - std::max(now + launch, timeline_.expected_end());

  Limits& limits = offer.terms.limits;
  limits.is_cut_short = gap < limits.target;
  limits.target = std::clamp(gap, Duration{}, limits.target);
  // Work that fits no gap at all would otherwise never run.
  const bool has_waited = now > lane.stood_back_for && now < window.start;
  if (has_waited || (gap > Duration{} && lane.front().work->next_turn_time(offer.terms) <= gap)) return;

  offer.from = window.end;
  lane.stood_back_for = std::min(lane.stood_back_for, window.start);
  const std::lock_guard lock(mutex_);
  longest_stand_back_ = std::max(longest_stand_back_ * stand_back_decay, gap);
}

void Engine::give_turn(const Offer& offer, Time now) {
  Lane& lane = *offer.lane;
  const Entrant& entrant = lane.front();
  std::optional<Turn> turn = entrant.work->take_turn(offer.terms);
  if (!turn) return;
  const Duration expected = entrant.work->expected_time(*turn);
  arbiter.turn_began(now);
  turns_.begin_turn(*lane.account, offer.choice, expected);
  for (const auto& observer : observers_) observer->turn_began(device_, *turn, now, expected);
  timeline_.add({entrant.work, lane.account, entrant.release, std::move(*turn), now, expected});
  lane.expected_by = timeline_.expected_end() + readying_time();
  lane.stood_back_for = never;
  lane.last_turn = now;
}

}  // namespace clslice
