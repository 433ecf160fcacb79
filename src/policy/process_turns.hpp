// Decides whose turn it is among the engines that share a device. Each engine computes this for itself, from what all
// of them have published.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "clslice/schedule.hpp"
#include "policy/frame_clock.hpp"

namespace clslice {

/// What an engine tells the others. It lies in shared memory, so every member has 8 bytes, and zeros are harmless.
struct Peer {
  Duration budget{};
  double share = 1;
  std::int64_t priority = 0;    ///< A Priority.
  std::int64_t wants_turn = 0;  ///< 0 or 1.
  Duration served{};            ///< The device time that it has had. This is compared only between equal priorities.
  Time waits_since{};           ///< The time of its last slice, or when it began to want one.
  Time expected_until{};        ///< It is likely to want a turn by then, so lower priorities should not take one.
  Time rests_until{};           ///< Applies to every engine whose share is below 1.
  std::array<Window, 2> frames{};

  bool is_in_range() const;
};

/// Each time that the lower priorities have been passed over for this long, one of them gets a slice.
inline constexpr Duration longest_passing_over{200};

struct NextPeer {
  std::size_t index = 0;
  Time from{};
};

/// Chooses the highest priority, and among equals the engine that has had least device time. But `holder` keeps the
/// turn for a few more slices, since handing it over leaves the device idle. Empty if nobody wants the turn.
std::optional<NextPeer> next_peer(const std::vector<Peer>& peers, std::optional<std::size_t> holder, Time now);

/// The device time that `newcomer` is deemed to have had when it joins `others`. Its past use gains or loses it a few
/// slices at most.
Duration served_on_joining(const Peer& newcomer, const std::vector<Peer>& others);

/// Until when the processes with a share below 1 must rest, after one of them ran a slice up to `end`.
Time rest_after(const std::vector<Peer>& peers, Time end, Duration time, double share);

/// The peers' next reserved frame, or the one in progress.
Window next_frame_of(const std::vector<Peer>& peers, Time now);

}  // namespace clslice
