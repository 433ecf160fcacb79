#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "policy/admission.hpp"
#include "policy/frame_clock.hpp"
#include "scheduler/task_state.hpp"
#include "scheduler/wakeup.hpp"

namespace clslice {

/// A frame reservation, which holds for as long as its owner keeps it. Thread-safe.
class ReservationState {
 public:
  /// Throws Error if either time is out of range.
  ReservationState(Duration period, Duration length, std::shared_ptr<Wakeup> wakeup);
  ~ReservationState() { wakeup_->ring(); }
  ReservationState(const ReservationState&) = delete;
  ReservationState& operator=(const ReservationState&) = delete;

  const Process process;

  void begin_frame(Time now);
  void end_frame();
  Window next(Time now) const;
  Demand demand() const { return {clock_.period, clock_.period, clock_.length, 0, true}; }

 private:
  const std::shared_ptr<Wakeup> wakeup_;
  mutable std::mutex mutex_;  // A leaf.
  FrameClock clock_;
};

/// The events that are planned on a device: reserved frames, and the releases of periodic tasks.
class Calendar {
 public:
  using Warn = std::function<void(const std::string&)>;

  Calendar(std::shared_ptr<Wakeup> wakeup, Warn warn) : wakeup_(std::move(wakeup)), warn_(std::move(warn)) {}

  // These are thread-safe, and throw Error.

  std::shared_ptr<TaskState> add_task(const TaskSpec& spec, std::function<void()> callback);
  std::shared_ptr<ReservationState> reserve(Duration period, Duration length);

  /// Tests the existing tasks and reservations, together with `candidate`. `overhead` is what each of them costs in
  /// addition to its work.
  Admission admission(const std::optional<TaskSpec>& candidate, Policy policy, const Hindrance& hindrance,
                      Duration overhead) const;

  // These are for the dispatch thread.

  /// Runs the callbacks that are due, and returns when the next is.
  Time release_due(Time now);

  /// The tasks start afresh with the next release_due().
  void suspend();

  /// The next frame, or the one in progress.
  Window next_frame(Time now) const;

  /// The next release of a task that will outrank `rank`, as a window of no length.
  Window next_release(Policy policy, const Rank& rank) const;

  bool is_empty() const;

 private:
  std::vector<std::shared_ptr<TaskState>> tasks() const;
  std::vector<std::shared_ptr<ReservationState>> reservations() const;

  const std::shared_ptr<Wakeup> wakeup_;
  const Warn warn_;

  mutable std::mutex mutex_;  // Guards the lists. Only leaves are locked under it.
  std::vector<std::shared_ptr<TaskState>> tasks_;
  std::vector<std::weak_ptr<ReservationState>> reservations_;
};

}  // namespace clslice
