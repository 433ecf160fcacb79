#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "command/batch.hpp"
#include "command/held_command.hpp"
#include "intake/device.hpp"
#include "intake/queue_jobs.hpp"

namespace clslice {

/// One of the program's queues, and the only way to hold a command's place in it. Thread-safe.
///
/// Drivers handle gates less reliably than anything else that clslice asks of them, and after the first one NVIDIA's
/// driver spins permanently. So while this class sees every command, as under the layer, a held command gets a gate
/// only when its event is asked for or another command is enqueued behind it. Seeing every command also lets one held
/// command follow another with no marker between them, and lets short commands of known cost go straight to the driver,
/// with a gate in front of each batch.
class ProgramQueue {
 public:
  ProgramQueue(Device& its_device, const QueueInfo& its_info, int priority = 0)
      : device(its_device), info(its_info), rank_{priority} {}

  Device& device;
  const QueueInfo info;

  /// From now on, commands may be enqueued without this object being told. Call it inside an OtherCommand, or before
  /// anything else.
  void expect_unseen_commands();

  /// How a command is to be held.
  struct Holding {
    /// The layer gives the program the gate's barrier as the command's event, and the API the gate's user event.
    enum class Event { none, barrier, user };

    EventList wait_list{};
    Event event = Event::none;
    bool may_wait = true;  ///< If not, it gets a gate even on a driver whose gates have failed the test.
    QueueHolds causes{};   ///< As in QueueHold.
    std::optional<Rank> rank{};
    QueueJobs* jobs = nullptr;  ///< Where the job is listed.

    /// Under the option `cascade` it depends on `awaited`, which are the jobs that its wait list names, and in an
    /// in-order queue on the last of `jobs`.
    bool cascades = false;
    Jobs awaited{};
  };

  struct Held {
    std::shared_ptr<JobState> job;
    std::shared_ptr<QueueHold> hold;
    EventHandle barrier;     ///< Completes after the command. Empty if it has no gate.
    bool must_wait = false;  ///< It needs a gate and can have none, so the caller has to wait for its end.
  };

  /// Holds the command's place and hands it to the scheduler. Throws Error, and then the command will not run.
  Held hold(std::unique_ptr<Request> request, const Geometry& geometry, Holding holding);

  /// Whether a command of this cost may be given to send().
  bool is_short(Duration cost);

  /// Makes room for a short command, and calls `enqueue` to put it in the queue. Returns nothing if the command should
  /// be held instead. Throws Error, in which case it has not called `enqueue`.
  template <class Enqueue>
  std::optional<cl_int> send(Duration cost, EventList wait_list, bool needs_event, Time now, const Enqueue& enqueue) {
    const std::lock_guard lock(mutex_);
    if (!make_room(cost + device.setup.profile.launch_cost, wait_list, needs_event, now)) return std::nullopt;
    note_entry();
    return enqueue();
  }

  /// Whether a short command that the caller will wait for may go to the driver now.
  bool try_bypass(Duration cost, Time now);

  /// Called before any other enqueue, to give the held commands their gates. If they cannot have gates, it returns a
  /// hold: sleep on that, and call again. Once it returns null, enqueue and then call end_other(). No lock is held in
  /// between.
  std::shared_ptr<QueueHold> try_begin_other();
  void end_other() { --others_in_progress_; }

  /// Whether one more command could take the queue past the profile's `most_gates`.
  bool is_at_gate_limit();

  /// Sleeps until one of the gates that count towards that limit opens. If none does for a long time, they cease to
  /// count.
  void wait_for_a_gate();

  /// What a call that blocks until the queue is empty should sleep on first.
  QueueHolds unreleased_holds();

  /// The hold in front of a command that has just been enqueued, unless that hold is known to have succeeded.
  std::shared_ptr<QueueHold> hold_in_front();

  /// Marks the queue's position before a blocking call. `own` is 1 if that call is itself a command that has begun, and
  /// otherwise 0.
  std::optional<Count> mark(unsigned own);

  /// The blocking call has shown that all that was in the queue at the `mark` has ended.
  void drained(std::optional<Count> mark);

  const std::shared_ptr<HoldGroup> hold_group = std::make_shared<HoldGroup>(!info.is_out_of_order);

 private:
  bool make_room(Duration cost, EventList wait_list, bool needs_event, Time now);
  bool start_batch(Duration cost, EventList wait_list);
  bool must_wait_for(EventList wait_list) const;
  std::shared_ptr<QueueHold> gate_all();
  void add_hold(const std::shared_ptr<QueueHold>& hold, bool is_gated);
  void count_towards_gate_limit(const std::shared_ptr<QueueHold>& hold);
  void note_entry();
  void give_back_bypassed();

  const Rank rank_;
  const std::shared_ptr<Pace> pace_ = std::make_shared<Pace>();
  std::atomic<unsigned> others_in_progress_{0};

  // Guards the rest, and is held across our enqueues so that the queue and the scheduler see one order. The scheduler
  // never takes it. A driver may run the program's callbacks inside an enqueue, and those may enqueue.
  std::recursive_mutex mutex_;
  bool has_unseen_commands_ = false;
  Count entries_ = 0;         // The commands that have been enqueued or held.
  bool needs_marker_ = true;  // The driver may have commands that the next held one has to wait for.
  QueueHolds holds_;          // Those that may be unreleased. In an in-order queue, only the last.
  QueueHolds ungated_;        // Those of them that have no gate.
  QueueHolds newest_gated_;   // The last `most_gates` holds that have a gate, or may yet get one.
  std::size_t pruned_size_ = 0;
  std::weak_ptr<HeldCommand> last_held_;
  unsigned short_commands_held_ = 0;  // In a row.

  std::weak_ptr<Batch> batch_;  // Set while it is the last hold.
  bool is_batch_undisturbed_ = false;
  Duration since_gate_{};  // The cost of the short commands behind the last gate, or since the queue drained.
  Duration bypassed_{};
};

}  // namespace clslice
