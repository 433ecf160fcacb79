// Whose turn it is among the engines that share a device. Each works it out for itself, from what all have published.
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
  Duration served{};            ///< Device time. It is compared only among equals.
  Time waits_since{};           ///< Its last slice, or its coming to want one.
  Time expected_until{};        ///< It is likely to want a turn by then, so lower priorities should not take one.
  Time rests_until{};           ///< Binds all whose share is below 1.
  std::array<Window, 2> frames{};

  bool is_in_range() const;
};

/// Lower priorities get one slice between them each time that they have been passed over for this long.
inline constexpr Duration longest_passing_over{200};

struct NextPeer {
  std::size_t index = 0;
  Time from{};
};

/// By priority, and among equals the least served, though `holder` keeps the turn for a few slices more, since handing
/// it over leaves the device idle. Empty if nobody wants it.
std::optional<NextPeer> next_peer(const std::vector<Peer>& peers, std::optional<std::size_t> holder, Time now);

/// What `newcomer` counts as having been served when it joins `others`. Its past earns or costs it a few slices at
/// most.
Duration served_on_joining(const Peer& newcomer, const std::vector<Peer>& others);

/// Until when the limited processes rest after a slice that one of them ran up to `end`.
Time rest_after(const std::vector<Peer>& peers, Time end, Duration time, double share);

/// The next of their frames, or the one in progress.
Window next_frame_of(const std::vector<Peer>& peers, Time now);

}  // namespace clslice
