#include "arbiter/participant.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clslice {
namespace {

using PeerCopy = std::array<std::uint64_t, std::tuple_size_v<TurnTable::PeerWords>>;

Peer load_peer(const TurnTable::PeerWords& words) {
  PeerCopy copy;
  std::copy(words.begin(), words.end(), copy.begin());
  Peer peer;
  std::memcpy(static_cast<void*>(&peer), copy.data(), sizeof peer);
  return peer;
}

void store_peer(TurnTable::PeerWords& words, const Peer& peer) {
  PeerCopy copy;
  std::memcpy(copy.data(), &peer, sizeof peer);
  for (std::size_t index = 0; index < copy.size(); ++index) words[index].store(copy[index], std::memory_order_release);
}

/// Writes the lease, unless another engine holds one that has not expired.
bool take_lease(TurnTable::Word& word, Lease ours, Time now) {
  Lease found{word};
  return (found.ticket() == ours.ticket() || found.until() <= now) &&
         word.compare_exchange_strong(found.word, ours.word);
}

}  // namespace

Participant::Participant(TurnTable& table, std::function<void(Ticket)> ring)
    : table_(table),
      ring_(std::move(ring)),
      ticket_(static_cast<Ticket>(table.tickets_issued++ % Lease::last_ticket) + 1) {}

bool Participant::look(Time now) {
  others_.clear();
  their_slots_.clear();
  for (std::size_t slot = 0; slot < TurnTable::slot_count; ++slot) {
    const Lease lease{table_.slots[slot]};
    if (lease.word == 0 || lease.ticket() == ticket_ || lease.until() <= now) continue;
    const Peer peer = load_peer(table_.peers[slot]);
    if (peer.budget.count() == 0) continue;  // It has only just taken its slot.
    if (!peer.is_in_range()) return false;
    others_.push_back(peer);
    their_slots_.emplace_back(slot, lease);
  }
  return true;
}

void Participant::describe(Time now, const Allowance& allowance, const Need& need) {
  const bool is_hung = need.has_turns_in_flight && now >= progress_ + Lease::longest;
  const bool wants_turn = need.has_work && !is_hung;
  const auto priority = static_cast<std::int64_t>(allowance.priority);
  const bool is_joining = wants_turn && (self_.wants_turn == 0 || priority != self_.priority || !slot_);

  self_.budget = allowance.budget;
  self_.share = allowance.share;
  self_.priority = priority;
  self_.wants_turn = wants_turn ? 1 : 0;
  self_.expected_until = need.has_turns_in_flight ? progress_ + Lease::longest : need.expected_until;
  self_.frames = need.frames;
  if (allowance.share >= 1) self_.rests_until = {};
  if (is_joining) {
    self_.served = served_on_joining(self_, others_);
    self_.waits_since = now;
  }
}

void Participant::publish(Time now) {
  const Lease lease = Lease::of(ticket_, now + Lease::longest);
  if (slot_ && !take_lease(table_.slots[*slot_], lease, now)) slot_.reset();
  for (std::size_t slot = 0; !slot_ && slot < TurnTable::slot_count; ++slot) {
    if (take_lease(table_.slots[slot], lease, now)) slot_ = slot;
  }
  if (slot_) store_peer(table_.peers[*slot_], self_);
}

bool Participant::hold(Time now, Time until) {
  return take_lease(table_.turn, Lease::of(ticket_, std::max(until, borrowed_until_)), now);
}

Decision Participant::ask(Time now, const Allowance& allowance, const Need& need) {
  // After a long absence, as after Ctrl-Z, we are treated as a newcomer.
  if (slot_ && Lease{table_.slots[*slot_]}.until() <= now) self_.wants_turn = 0;
  const Window frame = self_.frames[0];
  describe(now, allowance, need);
  publish(now);
  if (!slot_) return {};

  // Every engine must see the peers in the same order, so that all break ties in the same way.
  const auto is_before_ours = [&](const auto& their) { return their.first < *slot_; };
  const auto ours = static_cast<std::size_t>(std::count_if(their_slots_.begin(), their_slots_.end(), is_before_ours));
  std::vector<Peer> peers = others_;
  peers.insert(peers.begin() + static_cast<std::ptrdiff_t>(ours), self_);
  // With no other process active, only this engine's own pacing applies.
  const std::optional<NextPeer> next = others_.empty() && self_.wants_turn != 0
                                           ? NextPeer{ours, now}
                                           : next_peer(peers, is_holding_ ? std::optional(ours) : std::nullopt, now);
  const bool is_due = next && next->index == ours && next->from <= now;

  // Only progress renews the lease, so a slice that hangs loses it.
  const bool was_holding = is_holding_;
  if (is_due || (is_holding_ && need.has_turns_in_flight)) {
    is_holding_ = hold(now, (need.has_turns_in_flight ? progress_ : now) + Lease::longest);
  } else if (std::exchange(is_holding_, false)) {
    hold(now, std::clamp(need.room_until, now - Lease::tick, now + heartbeat));
  }

  Decision decision{is_due && is_holding_};
  if (need.has_work || need.frames[0].start != never)
    decision.ask_again = std::min(now + heartbeat, need.frames[0].end);
  const Time taken_until = Lease{table_.turn}.until();
  if (!is_holding_ && next) {
    Time change = std::max(taken_until, next->from);
    if (next->index != ours) {
      const Lease theirs = their_slots_[next->index - (next->index > ours ? 1 : 0)].second;
      if (was_holding || taken_until <= now) ring_(theirs.ticket());
      change = std::max(taken_until, theirs.until());
    }
    // If we lost a race for the turn, the winner may already have given it up, so ask again soon.
    if (need.has_work) decision.ask_again = std::min(decision.ask_again, std::max(change, now + Lease::tick));
  }

  const bool has_frame_ended_early = frame.start <= now && now < frame.end && need.frames[0].start > now;
  for (std::size_t index = 0; has_frame_ended_early && index < others_.size(); ++index) {
    if (others_[index].wants_turn != 0) ring_(their_slots_[index].second.ticket());
  }
  return decision;
}

void Participant::turn_ended(Time now, Time end, Duration time) {
  progress_ = now;
  self_.served += time;
  if (self_.share >= 1) return;
  std::vector<Peer> peers = others_;
  peers.push_back(self_);
  self_.rests_until = rest_after(peers, end, time, self_.share);
}

void Participant::leave() {
  if (!slot_) return;
  TurnTable::Word& word = table_.slots[*std::exchange(slot_, std::nullopt)];
  if (Lease found{word}; found.ticket() == ticket_) word.compare_exchange_strong(found.word, 0);
}

bool Participant::borrow(Time now, Time until) {
  if (!others_.empty()) return false;
  until = std::min(until, now + Lease::longest);
  const Lease current{table_.turn};
  if (!hold(now, current.ticket() == ticket_ ? std::max(until, current.until()) : until)) return false;
  borrowed_until_ = std::max(borrowed_until_, until);
  return true;
}

}  // namespace clslice
