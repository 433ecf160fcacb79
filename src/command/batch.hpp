#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "command/queue_hold.hpp"
#include "scheduler/bypass.hpp"
#include "scheduler/command.hpp"

namespace clslice {

/// How long a queue's batches really take, as a multiple of what their commands were predicted to.
struct Pace {
  std::atomic<double> ratio{1};
  double last_measured = 1;  ///< For the dispatch thread only.
};

/// Short commands that are already in the program's queue, behind one gate. When its turn comes, it opens the gate.
class Batch final : public Command {
 public:
  /// What stands directly in front of it in the queue.
  struct Before {
    /// The marker of the batch in front, if this one waits for nothing else. Once that batch has started, this one's
    /// gate may open, which keeps the device busy.
    EventHandle marker;
    bool has_only_short_commands = false;  ///< So that, once started, it will end without the program's help.

    /// Time that was taken from the Bypass, and has been used once this batch's marker completes.
    Duration bypassed{};
  };

  /// `hold` has a gate, which stands directly behind `marker`.
  Batch(std::shared_ptr<QueueHold> hold, EventHandle marker, Before before, Bypass& bypass, std::shared_ptr<Pace> pace,
        Duration first_cost)
      : hold_(std::move(hold)),
        marker_(std::move(marker)),
        before_(std::move(before)),
        bypass_(bypass),
        pace_(std::move(pace)),
        cost_(first_cost) {}

  // For the program's threads.

  /// Adds one more command, unless the gate has been opened.
  bool try_join(Duration cost);

  /// `end` is an event that completes right after the batch's last command, with only short commands before it. If a
  /// batch is given no such event before its turn, it is assumed to last as long as predicted, since one might never
  /// come.
  void close(cl_event end);

  Readiness poll(const Constraints& constraints) override;
  cl_event awaited_event() const override { return marker_.get(); }
  Duration next_time(const Constraints& constraints) const override;
  std::optional<Submission> submit(const Constraints& constraints) override;
  Duration expected_time(const Submission& submission) const override;
  double spread() const override;
  bool complete(const Submission& submission, const Outcome& outcome, const Constraints& constraints) override;
  EventHandle abandon(const std::string& cause) override;

 private:
  void open();

  const std::shared_ptr<QueueHold> hold_;
  const EventHandle marker_;
  Before before_;
  Bypass& bypass_;
  const std::shared_ptr<Pace> pace_;
  bool is_next_in_queue_ = false;

  mutable std::mutex mutex_;  // A leaf. It guards the rest, which no longer change once the gate is open.
  bool is_open_ = false;
  Duration cost_;
  Count commands_ = 1;
  EventHandle end_;
};

}  // namespace clslice
