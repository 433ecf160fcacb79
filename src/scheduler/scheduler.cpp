#include "scheduler/scheduler.hpp"

#include <algorithm>

#include "policy/overrun.hpp"
#include "scheduler/overrun_watch.hpp"

namespace clslice {
namespace {

// What a compositor needs for a frame. It is left free between slices that have to exceed the budget.
constexpr Duration frame_room{4};

constexpr double stand_back_decay = 0.99;

}  // namespace

Scheduler::Scheduler(const DeviceSetup& device, const std::shared_ptr<Wakeup>& wakeup,
                     const Arbiter::Surroundings& surroundings)
    : arbiter(device.info, surroundings, device.profile.poll, wakeup,
              [&device](const std::string& text) { device.warn(text); }),
      calendar(wakeup, [&device](const std::string& text) { device.warn(text); }),
      device_(device),
      link_(std::make_shared<SchedulerLink>()),
      lanes_(profile_, *wakeup),
      timeline_(profile_, *wakeup, device.is_real_time) {
  link_->wakeup = wakeup;
  configure(device.options);
}

void Scheduler::add(const void* order, std::shared_ptr<Command> command, const Rank& rank) {
  const std::shared_ptr<Release>& current = Release::current();
  const std::shared_ptr<Release> release = current && &current->runtime == link_->wakeup.get() ? current : nullptr;
  {
    const std::lock_guard lock(mutex_);
    arrivals_.emplace_back(order, QueuedCommand{std::move(command), release ? release->rank : rank, release});
  }
  link_->wakeup->ring();
}

void Scheduler::configure(const Options& options) {
  arbiter.configure({*options.budget, *options.share, options.priority.value_or(Priority::normal)});
  {
    const std::lock_guard lock(mutex_);
    constraints_.limits.max_groups = options.max_groups.value_or(most_groups);
    constraints_.policy = options.policy.value_or(Policy::priority);
  }
  settle_constraints();
  link_->wakeup->ring();
}

Allowance Scheduler::settle_constraints() {
  const std::lock_guard lock(mutex_);
  const Allowance allowance = arbiter.allowance();
  const Duration budget = constraints_.budget = allowance.budget;
  Limits& limits = constraints_.limits;
  limits.target = profile_.queued_slices_yield ? budget : std::max(budget - profile_.lead, budget / 2);
  limits.ceiling = profile_.watchdog.value_or(Duration::max()) / 2;
  limits.overlaps = profile_.overlap;
  limits.may_pair = allowance.share >= 1;
  limits.queued_ahead = profile_.lead;
  constraints_.share = allowance.share;
  return allowance;
}

Constraints Scheduler::look_around(Time now) {
  arbiter.look(now);
  const Allowance allowance = settle_constraints();
  if (std::exchange(reported_allowance_, allowance) != allowance) device_.tell(&Observer::allowance_changed, allowance);
  return constraints();
}

Constraints Scheduler::constraints() const {
  const std::lock_guard lock(mutex_);
  return constraints_;
}

Admission Scheduler::admission(const std::optional<TaskSpec>& candidate) const {
  std::unique_lock lock(mutex_);
  const Constraints constraints = constraints_;
  const Duration overhead = profile_.lead + longest_stand_back_;
  lock.unlock();
  const Hindrance hindrance{constraints.budget, constraints.limits.target + profile_.lead, constraints.share};
  return calendar.admission(candidate, constraints.policy, hindrance, overhead);
}

bool Scheduler::is_idle() const {
  const std::lock_guard lock(mutex_);
  return arrivals_.empty() && (is_abandoned_ || (lanes_.is_empty() && !has_outstanding()));
}

Time Scheduler::step(Time now, Mode mode) noexcept {
  try {
    return advance(now, mode);
  } catch (...) {
    // Commands and observers handle their own exceptions, so this one came from the scheduler's bookkeeping, which is
    // now half done. The next step fails all commands, and is repeated until there is enough memory to do so.
    if (!is_abandoned_.exchange(true)) abandoned_because_ = "clslice's scheduler failed, probably for lack of memory";
    return now + profile_.poll;
  }
}

Time Scheduler::advance(Time now, Mode mode) {
  if (is_abandoned_) return abandon();
  const Constraints constraints = look_around(now);
  collect(now, constraints);
  const Time next_release = mode == Mode::running ? calendar.release_due(now) : never;
  admit(now, mode == Mode::closing);
  if (mode != Mode::running) calendar.suspend();
  if (is_stuck(constraints.budget) && mode == Mode::closing) return abandon();
  if (mode == Mode::stopped) {
    bypass.publish(now, {});
    arbiter.ask(now, {false, has_outstanding()});
    return next_look(now, constraints, false);
  }

  lanes_.poll(constraints);
  const Time next_passing = make_way(now, constraints);
  Offer offer = make_offer(now, constraints);
  const bool is_free = offer.lane == nullptr && constraints.share >= 1 && calendar.is_empty();
  bypass.publish(std::max(timeline_.expected_end(), pacer_.rests_until(1)),
                 is_free ? constraints.limits.target : Duration{});
  const Time next_decision = arbitrate(offer, now);
  if (offer.from <= now) keep_window_free(offer, now);
  if (offer.from <= now) {
    give_turn(offer, now);
    return now;  // The driver may have taken a while, so the caller should read its clock again.
  }

  Time wake = std::min(
      {next_look(now, constraints, offer.lane != nullptr), offer.from, next_release, next_decision, next_passing});
  for (const Lane& lane : lanes_) {
    if (lane.readiness == Readiness::dormant) wake = std::min(wake, lane.front().command->announce_wait(now));
  }
  return lanes_.needs_polling() ? std::min(wake, now + timeline_.poll_interval(now - last_change_)) : wake;
}

Time Scheduler::next_look(Time now, const Constraints& constraints, bool has_more) {
  Time look = timeline_.next_look(now, constraints, has_more);
  for (Timeline& timeline : overdue_) look = std::min(look, timeline.next_look(now, constraints, false));
  return look;
}

void Scheduler::admit(Time now, bool is_closing) {
  // Read the flag before the arrivals, so that any job whose cancellation it reports is among them.
  const bool has_cancellation = link_->has_cancellation.exchange(false);
  {
    const std::lock_guard lock(mutex_);
    // Copied, and cleared only afterwards, so that no exception can lose one.
    for (const auto& [order, queued] : arrivals_) {
      Lane* opened = lanes_.add(order, queued);
      if (opened == nullptr) continue;
      last_change_ = now;
      opened->expected_by = now + profile_.readying_time();
    }
    arrivals_.clear();
  }
  // While closing, a paused job further back in its lane is cancelled when it reaches the front.
  if (has_cancellation || is_closing) lanes_.honour_cancellations(has_cancellation, is_closing);
}

void Scheduler::collect(Time now, const Constraints& constraints) {
  for (auto timeline = overdue_.begin(); timeline != overdue_.end();) {
    for (const Completion& completion : timeline->collect(now)) {
      settle(completion, now, constraints);
      std::for_each(std::next(timeline), overdue_.end(),
                    [&](Timeline& newer) { newer.restart_from(completion.outcome.end); });
      timeline_.restart_from(completion.outcome.end);
    }
    timeline = timeline->is_empty() ? overdue_.erase(timeline) : std::next(timeline);
  }
  for (const Completion& completion : timeline_.collect(now)) settle(completion, now, constraints);
}

void Scheduler::settle(const Completion& completion, Time now, const Constraints& constraints) {
  const Outstanding& ended = completion.outstanding;
  Outcome outcome = completion.outcome;
  outcome.command_time = ended.command->add_device_time(outcome.time);
  device_.tell(&Observer::completed, ended.submission, outcome);
  const bool needs_room = ended.command->complete(ended.submission, outcome, constraints);
  pacer_.record(outcome.end, outcome.time, constraints.share,
                needs_room ? std::min(frame_room, constraints.budget) : Duration{});
  arbiter.turn_ended(now, outcome.end, outcome.time);
  Turns::end_turn(*ended.account, ended.charged, outcome.time);
  if (ended.release) ended.release->add_turn(outcome.time, now);
  if (!ended.submission.is_awaited) return;
  last_change_ = now;
  for (Lane& lane : lanes_) {
    if (lane.account == ended.account) lane.expected_by = now + profile_.readying_time();
  }
}

bool Scheduler::is_stuck(Duration budget) {
  bool is_stuck = !timeline_.is_empty() && watch_for_overrun(timeline_.running(), budget, device_);
  for (Timeline& timeline : overdue_) is_stuck |= watch_for_overrun(timeline.running(), budget, device_);
  return is_stuck;
}

Time Scheduler::abandon() {
  is_abandoned_ = true;
  admit({}, false);
  std::vector<std::shared_ptr<Command>> commands;
  std::vector<cl_event> events;
  const auto add_from = [&](const Timeline& timeline) {
    for (const Outstanding& outstanding : timeline.outstanding()) {
      commands.push_back(outstanding.command);
      if (outstanding.submission.event) events.push_back(outstanding.submission.event.get());
    }
  };
  std::for_each(overdue_.begin(), overdue_.end(), add_from);
  add_from(timeline_);
  for (const auto& command : lanes_.all_commands()) commands.push_back(command);
  abandon_commands(commands, events, abandoned_because_);
  return never;
}

// Whether `lane` may overtake the submissions on `timeline`. Two commands whose slices all exceed the budget still
// alternate, or no gap would ever be left for a frame. But the running command may be waiting for the other, so once it
// is late, the other may overtake it too.
bool Scheduler::may_pass(const Lane& lane, const Timeline& timeline, const Constraints& constraints) const {
  const std::deque<Outstanding>& ahead = timeline.outstanding();
  const auto is_its_own = [&](const Outstanding& outstanding) { return outstanding.sequence == lane.sequence(); };
  return std::none_of(ahead.begin(), ahead.end(), is_its_own) &&
         (lane.front().command->next_time(constraints) <= constraints.budget ||
          overrun_of(ahead.front().watched_time, ahead.front().expected_time(), constraints.budget) != Overrun::none);
}

// Once the running submission is past the budget, there is nothing to gain from holding other lanes back, and it may
// even be waiting for them. Returns when that point will be reached, if any lane is waiting for it.
Time Scheduler::make_way(Time now, const Constraints& constraints) {
  const auto wants_to_pass = [&](const Lane& lane) {
    const auto passes = [&](const Timeline& timeline) { return may_pass(lane, timeline, constraints); };
    return lane.readiness == Readiness::ready && passes(timeline_) &&
           std::all_of(overdue_.begin(), overdue_.end(), passes);
  };
  if (timeline_.is_empty() || std::none_of(lanes_.begin(), lanes_.end(), wants_to_pass)) return never;
  const Time overdue_from = timeline_.having_run_for(constraints.budget + profile_.lead);
  if (overdue_from > now) return overdue_from;

  for (const Outstanding& outstanding : timeline_.outstanding()) outstanding.command->make_way();
  overdue_.push_back(timeline_.split_off());
  return never;
}

Scheduler::Offer Scheduler::make_offer(Time now, const Constraints& constraints) {
  std::vector<Lane*> ready;
  for (Lane& lane : lanes_) {
    const auto passes = [&](const Timeline& timeline) { return may_pass(lane, timeline, constraints); };
    if (lane.readiness == Readiness::ready && std::all_of(overdue_.begin(), overdue_.end(), passes))
      ready.push_back(&lane);
  }
  if (ready.empty()) return {};
  // Lanes that share an account take turns in this order.
  std::stable_sort(ready.begin(), ready.end(),
                   [](const Lane* a, const Lane* b) { return a->last_turn < b->last_turn; });
  std::vector<Turns::Contender> contenders;
  contenders.reserve(ready.size());
  for (const Lane* lane : ready) contenders.push_back({lane->account.get(), lane->front().rank});

  const Turns::Choice choice = turns_.choose(contenders, constraints.policy, constraints.budget, now);
  timeline_.expect_next(ready[choice.index]->front().command->next_time(constraints));
  Offer offer{ready[choice.index], choice, constraints,
              std::max({timeline_.feed_time(constraints), pacer_.rests_until(constraints.share),
                        bypass.busy_until() - profile_.lead})};
  for (const Lane& lane : lanes_) {
    const bool is_imminent = lane.readiness != Readiness::ready && !choice.is_relief &&
                             outranks(constraints.policy, lane.front().rank, offer.lane->front().rank);
    if (is_imminent) offer.from = std::max(offer.from, lane.expected_by);
  }
  return offer;
}

// Withdraws the offer while the turn is another process's. Returns when to ask again.
Time Scheduler::arbitrate(Offer& offer, Time now) {
  const Window frame = calendar.next_frame(now);
  const Window frame_after = frame.end == never ? frame : calendar.next_frame(frame.end + Lease::tick);
  // A process whose slice hangs loses its turns, except for a command that may overtake that slice.
  const bool is_in_flight = offer.lane != nullptr ? !timeline_.is_empty() : has_outstanding();
  const Decision decision = arbiter.ask(now, {offer.lane != nullptr,
                                              is_in_flight,
                                              last_change_ + profile_.readying_time(),
                                              pacer_.rests_until(1),
                                              {frame, frame_after}});
  if (!decision.is_our_turn && offer.lane != nullptr) {
    offer.lane->stood_back_for = never;  // The gap that it was waiting for may go to another process.
    offer = {};
  }
  return decision.ask_again;
}

// Shortens the slice so that it ends before the next reserved window. If even the shortest slice would not, it waits
// until the window is over.
void Scheduler::keep_window_free(Offer& offer, Time now) {
  Lane& lane = *offer.lane;
  const Window window = earlier(earlier(calendar.next_frame(now), arbiter.next_frame(now)),
                                calendar.next_release(offer.constraints.policy, lane.front().rank));
  if (window.start == never) return;
  const Duration launch = profile_.launch_latency();
  const Duration gap = window.start - launch - std::max(now + launch, timeline_.expected_end());

  Limits& limits = offer.constraints.limits;
  limits.is_cut_short = gap < limits.target;
  limits.target = std::clamp(gap, Duration{}, limits.target);
  // A command that fits no gap at all would otherwise never run.
  const bool has_waited = now > lane.stood_back_for && now < window.start;
  if (has_waited || (gap > Duration{} && lane.front().command->next_time(offer.constraints) <= gap)) return;

  offer.from = window.end;
  lane.stood_back_for = std::min(lane.stood_back_for, window.start);
  const std::lock_guard lock(mutex_);
  longest_stand_back_ = std::max(longest_stand_back_ * stand_back_decay, gap);
}

void Scheduler::give_turn(const Offer& offer, Time now) {
  Lane& lane = *offer.lane;
  const QueuedCommand& queued = lane.front();
  std::optional<Submission> submission = queued.command->submit(offer.constraints);
  if (!submission) return;
  submission->number = ++submissions_;
  const Duration expected = queued.command->expected_time(*submission);
  arbiter.turn_began(now);
  turns_.begin_turn(*lane.account, offer.choice, expected);
  device_.tell(&Observer::submitted, *submission, now, expected);
  timeline_.add({queued.command, lane.account, queued.release, std::move(*submission), now, expected, lane.sequence()});
  lane.expected_by = timeline_.expected_end() + profile_.readying_time();
  lane.stood_back_for = never;
  lane.last_turn = now;
}

}  // namespace clslice
