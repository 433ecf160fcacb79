#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <string>

#include "probe/frame_waits.hpp"

namespace clslice {

/// Another user of the device, whose waits show whether the device stays responsive.
class Probe {
 public:
  virtual ~Probe() = default;

  /// Returns when the device has finished the frame. Called from one thread at a time.
  virtual void draw_frame() = 0;

  /// What it is, for reports.
  virtual std::string description() const = 0;
};

/// Draws a probe's frames at the period of `waits`, on a thread of its own, from construction on.
class FrameLoop {
 public:
  /// `waits` belongs to the loop's thread until stop() returns.
  FrameLoop(Probe& probe, FrameWaits& waits);
  ~FrameLoop() { request_stop(); }

  /// Waits for the frame in progress. Throws what the probe threw.
  void stop();

 private:
  void run(Probe& probe, FrameWaits& waits);
  void request_stop();

  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  std::future<void> thread_;  // Last, so that it is joined before the members that it uses are destroyed.
};

}  // namespace clslice
