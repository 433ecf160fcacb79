#include "probe/probe.hpp"

namespace clslice {

FrameLoop::FrameLoop(Probe& probe, FrameWaits& waits)
    : thread_(std::async(std::launch::async, [this, &probe, &waits] { run(probe, waits); })) {}

void FrameLoop::stop() {
  request_stop();
  thread_.get();
}

void FrameLoop::run(Probe& probe, FrameWaits& waits) {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point due = Clock::now();;) {
    probe.draw_frame();
    const auto frames = static_cast<double>(waits.record(Clock::now() - due));
    due += std::chrono::duration_cast<Clock::duration>(frames * waits.period());
    std::unique_lock lock(mutex_);
    if (stop_requested_.wait_until(lock, due, [this] { return stopping_; })) return;
  }
}

void FrameLoop::request_stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  stop_requested_.notify_one();
}

}  // namespace clslice
