#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "engine/batch.hpp"
#include "engine/device.hpp"
#include "engine/sliced_launch.hpp"

namespace clslice {

/// A program's queue, for a caller that sees every command enqueued there, as the layer does. That allows two savings.
/// Short launches of known cost go straight to the driver, with a gate in front of each budget's worth. And a launch
/// that directly follows another is submitted behind it, with no wait for a marker. Thread-safe.
class Stream {
 public:
  Stream(Device& its_device, const QueueInfo& its_queue, int priority = 0)
      : device(its_device), queue(its_queue), claim_{priority} {}

  Device& device;
  const QueueInfo queue;

  /// The time that the launch should take, if it is known to be short enough for pace().
  std::optional<Duration> short_cost(Kernel& kernel, const Signature& launch, Time now);

  /// Makes room for a short launch, and has `enqueue` put it in the queue. Throws Error, and then has not called it.
  template <class Enqueue>
  auto pace(Duration cost, EventList wait_list, Time now, const Enqueue& enqueue) {
    const std::lock_guard lock(mutex_);
    make_room(cost + device.profile.launch_cost, wait_list, now);
    return enqueue();
  }

  /// Holds the launch's place and hands it to the engine. `after` receives an event that completes after it.
  /// Throws Error.
  std::shared_ptr<JobState> hold(Launch launch, const Geometry& geometry, EventList wait_list, EventHandle* after);

  /// To be called before and after any other enqueue. They take no lock, so the enqueue may block.
  void other_command_begins() { ++others_begun_; }
  void other_command_is_enqueued() { ++others_enqueued_; }

  /// A blocking call has shown that all that was enqueued has ended.
  void drained();

 private:
  void make_room(Duration cost, EventList wait_list, Time now);
  void start_batch(Duration cost, EventList wait_list);
  bool must_wait_for(EventList wait_list) const;
  QueueHold::Method hold_method() const { return {device.info.version >= 12, !device.profile.flush_blocks}; }

  /// Whether no other command can have entered the queue since the last gate did.
  bool is_undisturbed() const { return others_begun_ == others_before_gate_; }

  const Claim claim_;
  const std::shared_ptr<Pace> pace_ = std::make_shared<Pace>();
  std::atomic<unsigned> others_begun_{0};
  std::atomic<unsigned> others_enqueued_{0};

  // Guards the rest, and is held across enqueues so that the queue and the engine see one order. The engine never
  // takes it. A driver may run the program's callbacks inside an enqueue, and those may launch.
  std::recursive_mutex mutex_;
  unsigned others_before_gate_ = 0;
  std::weak_ptr<SlicedLaunch> held_;  // Of these two, only the one behind the last gate is set.
  std::weak_ptr<Batch> batch_;
  Duration since_gate_{};  // The cost of the short launches behind the last gate, or since the queue drained.
  Duration bypassed_{};
};

}  // namespace clslice
