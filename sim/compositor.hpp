#pragma once

#include <vector>

#include "sim/job_slot.hpp"

namespace clslice::sim {

/// Another user of the device. At each refresh of a 60 Hz display it starts a frame, unless the last is still not done.
class Compositor {
 public:
  static constexpr Duration period{1000.0 / 60};

  /// It draws from now on, and must last for as long as time moves.
  Compositor(Agenda& agenda, JobSlot& slot, Duration frame_time);
  Compositor(const Compositor&) = delete;
  Compositor& operator=(const Compositor&) = delete;

  /// The frame rate: 60 times the fraction of refreshes so far that had a new frame to show.
  double frames_per_second() const;

  /// The longest that a frame has waited for the device, the one that is waiting now included.
  Duration longest_wait() const;

  /// How long each frame that has ended waited for the device.
  const std::vector<Duration>& waits() const { return waits_; }

  /// Device time taken by the frames that have ended.
  Duration device_time() const { return device_time_; }

 private:
  void draw();
  void refresh();

  Agenda& agenda_;
  JobSlot& slot_;
  JobSlot::Client& client_;
  const Duration frame_time_;
  std::optional<Time> drawing_since_;
  unsigned refreshes_ = 0;
  unsigned frames_ = 0;
  std::vector<Duration> waits_;
  Duration longest_wait_{};
  Duration device_time_{};
};

}  // namespace clslice::sim
