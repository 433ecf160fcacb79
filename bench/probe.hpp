#pragma once

#include <condition_variable>
#include <future>
#include <mutex>

#include "bench/frame_waits.hpp"
#include "bench/rig.hpp"

namespace clslice::bench {

/// Another user of the device, whose waits show whether the device stays responsive.
class Probe {
 public:
  virtual ~Probe() = default;

  /// Returns when the device has finished the frame. Called from one thread at a time.
  virtual void draw_frame() = 0;
};

/// A same-process stand-in for a user interface: a small kernel on a plain second queue.
class KernelProbe final : public Probe {
 public:
  explicit KernelProbe(const Rig& rig);

  void draw_frame() override;

 private:
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer pixels_;
  bool polls_;
};

/// Draws a probe's frames at 60 Hz on a thread of its own, from construction on.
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

}  // namespace clslice::bench
