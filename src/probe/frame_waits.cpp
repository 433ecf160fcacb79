#include "probe/frame_waits.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

constexpr double bucket_ratio = 1.001;
constexpr Duration first_bucket_top{0.001};

int bucket_of(Duration wait) {
  return static_cast<int>(std::ceil(std::log(std::max(wait / first_bucket_top, 1.0)) / std::log(bucket_ratio)));
}

}  // namespace

std::uint64_t FrameWaits::record(Duration wait) {
  const auto overtaken = static_cast<std::uint64_t>(wait / period_);
  for (std::uint64_t frame = 0; frame <= overtaken; ++frame) {
    ++frames_by_bucket_[bucket_of(wait - static_cast<double>(frame) * period_)];
  }
  frames_ += overtaken + 1;
  missed_ += overtaken;
  longest_ = std::max(longest_, wait);
  return overtaken + 1;
}

Duration FrameWaits::percentile(unsigned percent) const {
  std::uint64_t covered = 0;
  for (const auto& [bucket, frames] : frames_by_bucket_) {
    covered += frames;
    if (covered * 100 >= frames_ * percent)
      return std::min(longest_, first_bucket_top * std::pow(bucket_ratio, bucket));
  }
  return longest_;
}

}  // namespace clslice
