#include "engine/lanes.hpp"

#include <algorithm>

#include "driver/commands.hpp"

namespace clslice {
namespace {

// An out-of-order queue can have thousands of launches waiting, each in a lane of its own. A step polls the oldest
// few, and a window of as many that moves through the rest.
constexpr std::size_t polls_per_step = 32;

}  // namespace

Lane* Lanes::add(const void* order, Entrant entrant) {
  const auto known = ordered_.find(order);
  Lane& lane = known != ordered_.end() ? *known->second : lanes_.emplace_back();
  lane.order = order;
  if (!lane.account) lane.account = order != nullptr ? std::make_shared<Turns::Account>() : unordered_account_;
  if (order != nullptr) ordered_[order] = &lane;

  // What stands in front of urgent work is as urgent.
  const Claim& claim = entrant.claim;
  for (auto ahead = lane.entrants.rbegin(); ahead != lane.entrants.rend(); ++ahead) {
    if (ahead->claim.priority >= claim.priority && ahead->claim.deadline <= claim.deadline) break;
    ahead->claim = {std::max(ahead->claim.priority, claim.priority), std::min(ahead->claim.deadline, claim.deadline)};
  }
  lane.entrants.push_back(std::move(entrant));
  return lane.entrants.size() == 1 ? &lane : nullptr;
}

void Lanes::honour_cancellations(bool is_thorough, bool is_closing) {
  for (Lane& lane : lanes_) {
    std::for_each(lane.entrants.begin(), is_thorough ? lane.entrants.end() : lane.entrants.begin() + 1,
                  [&](const Entrant& entrant) { entrant.work->honour_cancellation(is_closing); });
  }
}

void Lanes::poll(const Terms& terms) {
  poll_window_ = poll_window_ + polls_per_step < waiting_ ? poll_window_ + polls_per_step : 0;
  waiting_ = 0;
  for (auto lane = lanes_.begin(); lane != lanes_.end();) {
    const std::size_t rank = waiting_;
    const bool is_due = rank < polls_per_step || (rank >= poll_window_ && rank < poll_window_ + polls_per_step);
    if (lane->state != Work::State::waiting || is_due) poll(*lane, terms);
    if (lane->entrants.empty()) {
      ordered_.erase(lane->order);
      lane = lanes_.erase(lane);
      continue;
    }
    if (lane->state == Work::State::waiting) ++waiting_;
    ++lane;
  }
}

void Lanes::poll(Lane& lane, const Terms& terms) {
  while ((lane.state = lane.front().work->poll(terms)) == Work::State::done) {
    lane.entrants.pop_front();
    lane.has_callback = false;
    if (lane.entrants.empty()) return;
  }
  if (lane.state != Work::State::waiting) return;
  cl_event awaited = lane.front().work->awaited_event();
  if (profile_.flush_skips_waiting) flush_queue_of(awaited);
  if (profile_.waiting == Profile::Waiting::callback && !std::exchange(lane.has_callback, true))
    wakeup_.ring_after(awaited);
}

}  // namespace clslice
