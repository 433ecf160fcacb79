#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "driver/queue_hold.hpp"
#include "engine/bypass.hpp"
#include "engine/work.hpp"

namespace clslice {

/// How long a queue's batches really take, as a multiple of what their launches were predicted to.
struct Pace {
  std::atomic<double> ratio{1};
  double last_measured = 1;  ///< For the dispatch thread only.
};

/// Short launches that are already in the program's queue, behind one gate. Its turn is to open the gate.
class Batch final : public Work {
 public:
  /// What stands directly in front of it in the queue.
  struct Before {
    /// The marker of the batch there, if this one waits for nothing else. Once that batch has started, this one's
    /// gate may open, which keeps the device fed.
    EventHandle marker;
    bool has_only_launches = false;  ///< So that, once started, it will end without the program's help.
    Duration bypassed{};             ///< Taken from the Bypass, and over once this batch's marker completes.
  };

  Batch(QueueHold hold, Before before, Bypass& bypass, std::shared_ptr<Pace> pace, Duration first_launch)
      : hold_(std::move(hold)),
        before_(std::move(before)),
        bypass_(bypass),
        pace_(std::move(pace)),
        cost_(first_launch) {}

  // For the program's threads.

  /// Counts in one more launch, unless the gate has been opened.
  bool try_join(Duration cost);

  /// `end` completes right after the last launch, and nothing but launches stands before it. A batch that is not
  /// told of one before its turn is taken to last as long as predicted, since waiting for it might be for ever.
  void close(cl_event end);

  State poll(const Terms& terms) override;
  cl_event awaited_event() const override { return hold_.marker(); }
  Duration next_turn_time(const Terms& terms) const override;
  std::optional<Turn> take_turn(const Terms& terms) override;
  Duration expected_time(const Turn& turn) const override;
  double spread() const override;
  bool finish_turn(const Turn& turn, const Outcome& outcome, const Terms& terms) override;
  void honour_cancellation(bool /*is_closing*/) override {}

 private:
  QueueHold hold_;
  Before before_;
  Bypass& bypass_;
  const std::shared_ptr<Pace> pace_;
  bool is_next_in_queue_ = false;

  mutable std::mutex mutex_;  // A leaf. It guards the rest, which no longer change once the gate is open.
  bool is_open_ = false;
  Duration cost_;
  Count launches_ = 1;
  EventHandle end_;
};

}  // namespace clslice
