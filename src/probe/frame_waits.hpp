#pragma once

#include <cstdint>
#include <map>

#include "clslice/duration.hpp"

namespace clslice {

inline constexpr Duration frame_period{1000.0 / 60};

/// How long frames waited, from when each was due. Its size does not grow with the length of a run.
class FrameWaits {
 public:
  explicit FrameWaits(Duration period = frame_period) : period_(period) {}

  Duration period() const { return period_; }

  /// Records a frame that ended `wait` after it was due, and the frames that became due meanwhile, which count as
  /// ending with it. Returns how many frames that is.
  std::uint64_t record(Duration wait);

  std::uint64_t frames() const { return frames_; }

  /// Frames that had not ended when the next was due.
  std::uint64_t missed() const { return missed_; }

  Duration longest() const { return longest_; }

  /// The shortest wait that `percent` of the frames did not exceed, rounded up by at most 0.1%. Zero with no frames.
  Duration percentile(unsigned percent) const;

 private:
  Duration period_;
  std::map<int, std::uint64_t> frames_by_bucket_;
  std::uint64_t frames_ = 0;
  std::uint64_t missed_ = 0;
  Duration longest_{};
};

}  // namespace clslice
