#include "scheduler/arbiter.hpp"

#include <algorithm>
#include <thread>

#include "arbiter/turn_file.hpp"
#include "core/errors.hpp"
#include "platform/guest_thread.hpp"

namespace clslice {
namespace {

constexpr Duration controls_interval{10};

// The turn is borrowed for this much longer than is needed, so that most short launches do not touch the table.
constexpr Duration borrowing_margin{1};

}  // namespace

/// Our slot in the device's turn table, and the thread that wakes the scheduler when another process hands over the
/// turn. That thread is not started while this scheduler is the only one.
struct Arbiter::Table {
  explicit Table(const std::string& path) : file(path) {}

  ~Table() {
    if (!listener.joinable()) return;
    is_leaving = true;
    file.ring(participant.ticket());
    listener.join();
  }

  void listen(const std::shared_ptr<Wakeup>& wakeup) {
    if (listener.joinable()) return;
    listener = GuestThread("clslice-turns", [this, wakeup, first = file.table().bell_of(participant.ticket()).load()] {
      for (std::uint32_t count = first; !is_leaving; wakeup->ring())
        count = file.wait_for_ring(participant.ticket(), count);
    });
  }

  const TurnFile file;
  Participant participant{file.table(), [this](Ticket ticket) { file.ring(ticket); }};
  std::atomic<bool> is_leaving{false};
  GuestThread listener;
};

Arbiter::Arbiter(const DeviceInfo& device, Surroundings surroundings, Duration poll, std::shared_ptr<Wakeup> wakeup,
                 std::function<void(const std::string&)> warn)
    : surroundings_(std::move(surroundings)), poll_(poll), wakeup_(std::move(wakeup)), warn_(std::move(warn)) {
  if (!surroundings_.is_shared) return;
  try {
    path_ = TurnFile::path_for(identity_of(device));
    open();
  } catch (const Error& error) {
    go_alone(error);
  }
}

Arbiter::~Arbiter() {
  try {
    if (table_ && table_->file.check()) table_->participant.leave();
  } catch (const std::exception&) {
    // Nobody trusts a damaged table, so there is nothing to leave.
  }
}

void Arbiter::open() {
  table_.reset();
  table_ = std::make_unique<Table>(path_);
}

void Arbiter::go_alone(const std::exception& cause) {
  table_.reset();
  warning_ = fmt::format("this process carries on alone, and takes no turns with others: {}", cause.what());
}

void Arbiter::refresh(Time now) {
  if (surroundings_.controls && now >= controls_due_) {
    controls_ = surroundings_.controls();
    controls_due_ = now + controls_interval;
  }
  if (!table_) return;
  try {
    if (!table_->file.check()) open();
    if (!table_->participant.look(now)) table_->file.reject();
    if (surroundings_.has_threads && !table_->participant.others().empty()) table_->listen(wakeup_);
  } catch (const std::exception& error) {
    go_alone(error);
  }
}

void Arbiter::configure(const Allowance& own) {
  const std::lock_guard lock(mutex_);
  own_ = own;
}

Allowance Arbiter::commanded() const {
  return {controls_.budget.value_or(own_.budget), controls_.share.value_or(own_.share),
          controls_.priority.value_or(own_.priority)};
}

Allowance Arbiter::allowance() const {
  const std::lock_guard lock(mutex_);
  Allowance allowance = commanded();
  allowance.own_budget = allowance.budget;
  allowance.takes_turns = table_ != nullptr;
  if (!table_) return allowance;
  for (const Peer& other : table_->participant.others()) allowance.budget = std::min(allowance.budget, other.budget);
  return allowance;
}

bool Arbiter::lets_by(Time now, Time until) {
  const std::lock_guard lock(mutex_);
  if (until <= lets_by_until_) return true;
  refresh(now);
  if (controls_.is_paused || commanded().share < 1) return false;
  if (table_ && !table_->participant.borrow(now, until + borrowing_margin)) return false;
  lets_by_until_ = until + borrowing_margin;
  return true;
}

void Arbiter::look(Time now) {
  std::unique_lock lock(mutex_);
  refresh(now);
  const std::string warning = std::exchange(warning_, {});
  lock.unlock();
  if (!warning.empty()) warn_(warning);
}

Decision Arbiter::ask(Time now, Need need) {
  const std::lock_guard lock(mutex_);
  const bool is_held_back = controls_.is_paused && std::exchange(need.has_work, false);
  // A paused process publishes once that it needs nothing. Its slot then expires, and its budget limits no other
  // process.
  const bool is_away = controls_.is_paused && !need.has_turns_in_flight && need.frames[0].start == never;
  const bool has_left = std::exchange(is_away_, is_away) && is_away;
  Decision decision;
  if (table_ && !has_left) {
    decision = table_->participant.ask(now, commanded(), need);
    if (table_->participant.has_no_slot() && !std::exchange(has_warned_of_full_table_, true)) {
      warning_ =
          fmt::format("over {} processes are busy on the device, so this one does not take turns until there are fewer",
                      TurnTable::slot_count);
    }
    if (need.has_work && !decision.is_our_turn && !table_->listener.joinable())
      decision.ask_again = std::min(decision.ask_again, now + poll_);
  }
  if (is_held_back) decision = {false, std::min(decision.ask_again, now + Participant::heartbeat)};
  return decision;
}

Window Arbiter::next_frame(Time now) const {
  const std::lock_guard lock(mutex_);
  return table_ ? next_frame_of(table_->participant.others(), now) : Window{};
}

void Arbiter::turn_began(Time now) {
  const std::lock_guard lock(mutex_);
  if (table_) table_->participant.turn_began(now);
}

void Arbiter::turn_ended(Time now, Time end, Duration time) {
  const std::lock_guard lock(mutex_);
  if (table_) table_->participant.turn_ended(now, end, time);
}

}  // namespace clslice
