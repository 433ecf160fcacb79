#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "sim/cores.hpp"

namespace clslice::sim {

/// What the kernel driver schedules: the tasks of one flush, run in order.
struct Atom {
  std::vector<Task> tasks;

  /// The tasks that a kill cut short, or never let start, have no `end`.
  std::function<void(const Atom&)> on_end;

  const void* queue = nullptr;  ///< Only compared. The atoms of one queue never overlap.
};

/// The one job slot that compute shares with the compositor, under Arm kbase's rules. It holds the running atom and
/// the next, and nothing overtakes either. With no Hardware::ticks, an atom keeps the cores until it ends.
/// With Hardware::overlaps_queues the next starts at once, if it is from another queue of the same client.
class JobSlot {
 public:
  /// A process's context in the kernel driver.
  class Client {
   public:
    enum class Kind { compute, graphics };
    explicit Client(Kind kind) : kind_(kind) {}

   private:
    friend class JobSlot;
    Kind kind_;
    std::deque<Atom> waiting_;
    std::size_t in_slot_ = 0;
  };

  JobSlot(Agenda& agenda, const Hardware& hardware, Cores& cores);

  /// The client lives as long as the slot.
  Client& add_client(Client::Kind kind) { return clients_.emplace_back(kind); }

  void submit(Client& client, Atom atom);

  unsigned soft_stops() const { return soft_stops_; }
  unsigned hard_stops() const { return hard_stops_; }

 private:
  static constexpr std::size_t depth = 2;

  struct Entry {
    Client* client;
    Atom atom;
    bool is_running = false;
  };
  using Place = std::list<Entry>::iterator;

  void schedule();
  bool may_overlap() const;
  void start(Place place);
  void run_next_task(Place place);
  Entry take(Place place);
  void end(Place place);
  void requeue_running();
  void hard_stop();
  void update_timer();
  void tick();

  Agenda& agenda_;
  const Hardware& hardware_;
  Cores& cores_;
  std::list<Client> clients_;
  std::deque<Client*> round_;  // Those with atoms waiting, in the order in which they will be served.
  std::list<Entry> slot_;

  // Of the atom at the front of the slot.
  bool is_stopping_ = false;
  unsigned ticks_seen_ = 0;
  Agenda::Ticket timeout_{};

  std::optional<Agenda::Ticket> next_tick_;
  unsigned soft_stops_ = 0;
  unsigned hard_stops_ = 0;
};

}  // namespace clslice::sim
