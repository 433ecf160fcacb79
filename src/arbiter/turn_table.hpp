// The layout of a device's turn file, which all the engines on that device share. It holds no lock, only leases, which
// expire by themselves. The layout is the same for 32-bit and 64-bit processes. Any change to it, or to what it means,
// needs a new `version`.
#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "policy/process_turns.hpp"

namespace clslice {

/// Identifies an engine among those that share a TurnTable. Never 0.
using Ticket = std::uint32_t;

/// Who has something and until when, in one word so that both change at once.
struct Lease {
  /// An engine that is killed, stopped or hung loses its slot and its turn after this long.
  static constexpr Duration longest{200};

  static constexpr unsigned ticket_bits = 20;
  static constexpr Ticket last_ticket = (1U << ticket_bits) - 1;
  static constexpr Duration tick = std::chrono::microseconds(64);  ///< The other 44 bits last for 35 years.

  std::uint64_t word = 0;

  static Lease of(Ticket ticket, Time until) {
    return {static_cast<std::uint64_t>(std::ceil(until.time_since_epoch() / tick)) << ticket_bits | ticket};
  }
  Ticket ticket() const { return static_cast<Ticket>(word & last_ticket); }
  Time until() const { return Time(tick * static_cast<double>(word >> ticket_bits)); }
};

struct TurnTable {
  static constexpr std::size_t slot_count = 128;
  static constexpr std::uint64_t our_signature = 0x736e7275746c63;  // "clturns"
  static constexpr std::uint64_t our_version = 1;

  using Word = std::atomic<std::uint64_t>;
  using PeerWords = std::array<Word, sizeof(Peer) / sizeof(Word)>;

  Word signature{our_signature};
  Word version{our_version};
  Word tickets_issued{0};
  Word turn{0};                          ///< A Lease.
  std::array<Word, slot_count> slots{};  ///< A Lease each.

  /// Each is written only by the engine that holds that slot. A reader may see a mix of old and new members.
  std::array<PeerWords, slot_count> peers{};

  std::array<std::atomic<std::uint32_t>, 256> bells{};  ///< Futexes.

  std::atomic<std::uint32_t>& bell_of(Ticket ticket) { return bells[ticket % bells.size()]; }
};

static_assert(sizeof(Peer) == 96 && sizeof(TurnTable) == 14368, "a new layout needs a new version");

}  // namespace clslice
