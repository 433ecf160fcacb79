#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "driver/gate.hpp"

namespace clslice {

class QueueHold;
using QueueHolds = std::vector<std::shared_ptr<QueueHold>>;

/// What the holds of one queue share.
struct HoldGroup {
  explicit HoldGroup(bool its_order) : is_in_order(its_order) {}

  const bool is_in_order;

  // Gates always open with success, so a failure is kept here until the program learns of it.
  std::atomic<bool> has_unreported_failure{false};  ///< The next blocking call on the queue returns an error.
  std::atomic<bool> passes_on_failure{false};       ///< So do the events of later commands, if the queue is in order.

  std::mutex mutex;  ///< A leaf. It guards each hold's change of state, and its gate until then.
  std::condition_variable released;
};

/// A command's place in the program's queue, from its enqueue until the commands behind it may run. The program's
/// threads sleep on it, and give it a gate when they need one. Thread-safe.
class QueueHold {
 public:
  enum class Ending {
    well,
    failed,

    /// The command never ran, because one of the program's own events failed. The program already knows that.
    skipped,
  };

  /// `causes` are the holds of the events in its wait list. It counts as failed if one of them has failed by the time
  /// that it is released.
  explicit QueueHold(std::shared_ptr<HoldGroup> group, QueueHolds causes = {});
  ~QueueHold();
  QueueHold(const QueueHold&) = delete;
  QueueHold& operator=(const QueueHold&) = delete;

  /// Whether any hold in the process has yet to be released.
  static bool any_is_held();

  /// The gate opens with the release, or at once if that is past.
  void attach(Gate gate);

  bool is_released() const { return state_ != State::held; }

  /// Whether it has been released, and what follows it cannot trust its input.
  bool has_failed() const { return state_ >= State::failed; }

  /// The program has been told of its failure, which later commands then no longer inherit.
  void acknowledge() { group_->passes_on_failure = false; }

  /// Sleeps until the release.
  void wait();

  /// Sleeps until one of `holds`, which are of one queue, is released. Returns false if none was within `limit`.
  static bool wait_for_any(const QueueHolds& holds, std::chrono::milliseconds limit);

  // For the dispatch thread.

  /// Whether one of its causes was skipped. A driver would then skip this command too, but our gates hide the failure
  /// from the driver.
  bool has_skipped_cause() const;

  void release(Ending ending);

  /// Releases it as failed, but leaves the gate closed. Returns the gate's event, if it has one.
  EventHandle abandon();

 private:
  enum class State { held, released, failed, skipped };

  bool settle(Ending ending);

  const std::shared_ptr<HoldGroup> group_;
  QueueHolds causes_;  // For the dispatch thread.
  std::atomic<State> state_{State::held};
  bool has_sleeper_ = false;
  Gate gate_;
};

}  // namespace clslice
