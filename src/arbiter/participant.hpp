#pragma once

#include <functional>
#include <vector>

#include "arbiter/controls.hpp"
#include "arbiter/turn_table.hpp"

namespace clslice {

/// What an engine currently needs from the device.
struct Need {
  bool has_work = false;  ///< Something is ready for a turn.
  bool has_turns_in_flight = false;
  Time expected_until{};  ///< More work is likely by then.
  Time room_until{};      ///< The device is being left free for a compositor.
  std::array<Window, 2> frames{};
};

struct Decision {
  bool is_our_turn = true;
  Time ask_again = never;  ///< Or sooner, if another engine wakes this one.
};

/// One engine's side of the protocol for taking turns through a TurnTable. It reads no clock and never waits. Not
/// thread-safe.
class Participant {
 public:
  /// How often an engine that has work or frames shows that it is alive.
  static constexpr Duration heartbeat = Lease::longest / 4;

  /// `ring` wakes the engine with that ticket.
  Participant(TurnTable& table, std::function<void(Ticket)> ring);

  Ticket ticket() const { return ticket_; }

  /// Reads what the others have published. Returns false if any of it is out of range.
  bool look(Time now);

  /// The other engines, as of the last look().
  const std::vector<Peer>& others() const { return others_; }

  /// Call after look(). Publishes our need, and takes, keeps or hands on the turn.
  Decision ask(Time now, const Allowance& allowance, const Need& need);

  /// Whether the last ask() found every slot taken, so that the other engines do not know of this one.
  bool has_no_slot() const { return !slot_; }

  void turn_began(Time now) { progress_ = self_.waits_since = now; }
  void turn_ended(Time now, Time end, Duration time);

  /// Gives up the slot now. Otherwise our budget would limit the other engines until the slot's lease expired.
  void leave();

  /// Call after look(). Takes the turn up to `until` without taking a slot, provided that no other engine is active.
  bool borrow(Time now, Time until);

 private:
  void describe(Time now, const Allowance& allowance, const Need& need);
  void publish(Time now);
  bool hold(Time now, Time until);

  TurnTable& table_;
  const std::function<void(Ticket)> ring_;
  const Ticket ticket_;

  std::vector<Peer> others_;
  std::vector<std::pair<std::size_t, Lease>> their_slots_;

  std::optional<std::size_t> slot_;
  Peer self_;
  bool is_holding_ = false;
  Time progress_{};  // When a turn of ours last began or ended.
  Time borrowed_until_{};
};

}  // namespace clslice
