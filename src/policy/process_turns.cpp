#include "policy/process_turns.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

/// How much more device time the holder of the turn may have had than a process of equal priority.
Duration head_start(const Peer& peer) { return std::min(4 * peer.budget, Duration(40)); }

Time joint_rest(const std::vector<Peer>& peers) {
  Time until{};
  for (const Peer& peer : peers) until = std::max(until, peer.rests_until);
  return until;
}

/// The contender with a priority below `top` that has waited longest, if it is time that a lower priority had a slice.
std::optional<std::size_t> due_for_relief(const std::vector<Peer>& peers, const std::vector<std::size_t>& contenders,
                                          std::int64_t top, Time now) {
  std::optional<std::size_t> neediest;
  for (const std::size_t index : contenders) {
    if (peers[index].priority == top) continue;
    if (now - peers[index].waits_since < longest_passing_over) return std::nullopt;
    if (!neediest || peers[index].waits_since < peers[*neediest].waits_since) neediest = index;
  }
  return neediest;
}

}  // namespace

bool Peer::is_in_range() const {
  const auto is_time = [](Time time) { return std::isfinite(time.time_since_epoch().count()); };
  const auto is_window = [&](const Window& window) { return is_time(window.start) && is_time(window.end); };
  return budget.count() > 0 && is_time(Time(budget)) && share >= 0 && share <= 1 &&
         priority >= static_cast<int>(Priority::low) && priority <= static_cast<int>(Priority::high) &&
         (wants_turn == 0 || wants_turn == 1) && is_time(Time(served)) && is_time(waits_since) &&
         is_time(expected_until) && is_time(rests_until) && std::all_of(frames.begin(), frames.end(), is_window);
}

std::optional<NextPeer> next_peer(const std::vector<Peer>& peers, std::optional<std::size_t> holder, Time now) {
  const auto is_unlimited = [](const Peer& peer) { return peer.wants_turn != 0 && peer.share >= 1; };
  const Time rest = std::max(joint_rest(peers), now);
  const bool has_unlimited = std::any_of(peers.begin(), peers.end(), is_unlimited);

  std::vector<std::size_t> contenders;
  for (std::size_t index = 0; index < peers.size(); ++index) {
    if (has_unlimited && rest > now ? is_unlimited(peers[index]) : peers[index].wants_turn != 0)
      contenders.push_back(index);
  }
  if (contenders.empty()) return std::nullopt;

  const auto rank = [&](std::size_t index) {
    const Peer& peer = peers[index];
    return std::pair(-peer.priority, index == holder ? peer.served - head_start(peer) : peer.served);
  };
  NextPeer next{*std::min_element(contenders.begin(), contenders.end(),
                                  [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); }),
                has_unlimited ? now : rest};

  std::int64_t top = peers[next.index].priority;
  Time expected{};
  for (const Peer& peer : peers) {
    const bool is_resting = peer.share < 1 && rest > now;
    if (peer.priority <= peers[next.index].priority || peer.expected_until <= now || is_resting) continue;
    top = std::max(top, peer.priority);
    expected = std::max(expected, peer.expected_until);
  }
  if (const auto relieved = due_for_relief(peers, contenders, top, now)) return NextPeer{*relieved, next.from};
  next.from = std::max(next.from, expected);
  return next;
}

Duration served_on_joining(const Peer& newcomer, const std::vector<Peer>& others) {
  std::optional<Duration> least;
  for (const Peer& other : others) {
    if (other.priority == newcomer.priority && other.wants_turn != 0)
      least = std::min(least.value_or(other.served), other.served);
  }
  // This is more than a head start, so that a process that needs little time gets the very next slice.
  const Duration reach = 2 * head_start(newcomer);
  return least ? std::clamp(newcomer.served, *least - reach, *least + reach) : newcomer.served;
}

Time rest_after(const std::vector<Peer>& peers, Time end, Duration time, double share) {
  // The next rest compensates for a slice that started late or early, by at most the length of one rest.
  const Duration rest = time * (1 - share) / share;
  return std::clamp(joint_rest(peers) + time + rest, end, end + 2 * rest);
}

Window next_frame_of(const std::vector<Peer>& peers, Time now) {
  Window next;
  for (const Peer& peer : peers) {
    for (const Window& frame : peer.frames) {
      if (frame.end > now) next = earlier(next, frame);
    }
  }
  return next;
}

}  // namespace clslice
