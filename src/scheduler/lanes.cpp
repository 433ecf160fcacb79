#include "scheduler/lanes.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

// For each priority: how many unordered lanes are active, and how many more a step searches if none of those is ready.
constexpr std::size_t unordered_window = 32;

}  // namespace

Lane* Lanes::add(const void* order, QueuedCommand queued) {
  if (order == nullptr) {
    Lane& lane = backlogs_[queued.rank.priority].lanes.emplace_back();
    lane.account = unordered_account_;
    lane.commands.push_back(std::move(queued));
    return &lane;
  }

  Lane*& lane = ordered_[order];
  if (lane == nullptr) lane = &active_.emplace_back(Lane{order, {}, std::make_shared<Turns::Account>()});

  // The commands in front of an urgent command inherit its urgency.
  const Rank& rank = queued.rank;
  for (auto ahead = lane->commands.rbegin(); ahead != lane->commands.rend(); ++ahead) {
    if (ahead->rank.priority >= rank.priority && ahead->rank.deadline <= rank.deadline) break;
    ahead->rank = {std::max(ahead->rank.priority, rank.priority), std::min(ahead->rank.deadline, rank.deadline)};
  }
  lane->commands.push_back(std::move(queued));
  return lane->commands.size() == 1 ? lane : nullptr;
}

std::vector<std::shared_ptr<Command>> Lanes::all_commands() const {
  std::vector<std::shared_ptr<Command>> commands;
  const auto add_from = [&](const std::list<Lane>& lanes) {
    for (const Lane& lane : lanes) {
      for (const QueuedCommand& queued : lane.commands) commands.push_back(queued.command);
    }
  };
  add_from(active_);
  for (const auto& [priority, backlog] : backlogs_) add_from(backlog.lanes);
  return commands;
}

void Lanes::honour_cancellations(bool is_thorough, bool is_closing) {
  if (is_thorough) {
    for (const auto& command : all_commands()) command->honour_cancellation(is_closing);
  } else {
    for (const Lane& lane : active_) lane.front().command->honour_cancellation(is_closing);
  }
}

void Lanes::poll(const Constraints& constraints) {
  for (auto lane = active_.begin(); lane != active_.end();) {
    poll(*lane, constraints);
    if (lane->commands.empty()) ordered_.erase(lane->order);
    lane = lane->commands.empty() ? active_.erase(lane) : std::next(lane);
  }
  for (auto entry = backlogs_.begin(); entry != backlogs_.end();) {
    activate_from(entry->second, entry->first, constraints);
    entry = entry->second.lanes.empty() ? backlogs_.erase(entry) : std::next(entry);
  }

  needs_polling_ = !backlogs_.empty();
  for (Lane& lane : active_) {
    if (lane.readiness == Readiness::waiting) watch(lane);
  }
}

void Lanes::activate_from(Backlog& backlog, int priority, const Constraints& constraints) {
  std::size_t active = 0;
  bool has_ready = false;
  for (const Lane& lane : active_) {
    if (lane.order != nullptr || lane.front().rank.priority != priority) continue;
    ++active;
    has_ready |= lane.readiness == Readiness::ready;
  }

  const auto visit = [&](std::list<Lane>::iterator lane, bool has_room) {
    if (lane == backlog.next_to_search) ++backlog.next_to_search;
    poll(*lane, constraints);
    if (lane->commands.empty()) return void(backlog.lanes.erase(lane));
    if (!has_room && lane->readiness != Readiness::ready) return;
    ++active;
    has_ready |= lane->readiness == Readiness::ready;
    active_.splice(active_.end(), backlog.lanes, lane);
  };
  while (active < unordered_window && !backlog.lanes.empty()) visit(backlog.lanes.begin(), true);

  // The oldest may all be paused, or be waiting for something that needs a later one to run first.
  for (std::size_t count = std::min(unordered_window, backlog.lanes.size()); count != 0 && !has_ready; --count) {
    if (backlog.next_to_search == backlog.lanes.end()) backlog.next_to_search = backlog.lanes.begin();
    visit(backlog.next_to_search, false);
  }
}

void Lanes::poll(Lane& lane, const Constraints& constraints) {
  while (!lane.commands.empty() && (lane.readiness = lane.front().command->poll(constraints)) == Readiness::done) {
    lane.commands.pop_front();
    lane.called_back_for = nullptr;
  }
  if (lane.readiness != Readiness::waiting) lane.called_back_for = nullptr;
}

void Lanes::watch(Lane& lane) {
  needs_polling_ = true;
  cl_event awaited = lane.front().command->awaited_event();
  if (profile_.flush_skips_waiting) flush_queue_of(awaited);
  if (profile_.waiting == Profile::Waiting::callback && std::exchange(lane.called_back_for, awaited) != awaited)
    wakeup_.ring_after(awaited);
}

}  // namespace clslice
