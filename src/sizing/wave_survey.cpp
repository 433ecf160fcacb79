#include "sizing/wave_survey.hpp"

#include <algorithm>
#include <utility>

namespace clslice {
namespace {

constexpr double least_jump = 1.05;  // A rise in the time per group that noise is unlikely to cause twice.

constexpr unsigned most_failed_checks = 3;  // So that a device whose speed never settles still gets its work done.

}  // namespace

std::optional<WaveSurvey::Step> WaveSurvey::next_step() const {
  if (phase_ == Phase::done || depth_ >= most_depth_) return std::nullopt;
  return Step{phase_ == Phase::doubling ? std::min(2 * depth_, most_depth_) : depth_ + 1, time_ + step_, 2 * time_};
}

bool WaveSurvey::observe(Count depth, Duration time, bool is_exact) {
  doubt_.reset();
  return has_begun() && depth <= flat_depth_ ? check(depth, time, is_exact) : advance(depth, time, is_exact);
}

bool WaveSurvey::may_check() const { return failed_checks_ < most_failed_checks; }

bool WaveSurvey::check(Count depth, Duration time, bool is_exact) {
  const bool is_slower = time > latency_ * same_time;
  if (!is_slower && time * same_time >= latency_) {
    is_speed_checked_ = depth == 1;
    return depth == flat_depth_;
  }
  // The slice may only have waited for a frame, which is no reason to discard what has been found.
  if (is_slower && !is_exact) {
    ++failed_checks_;
    return false;
  }
  const Duration latency = latency_;
  start_again();
  time_ = latency;  // Keep the earlier reading as the previous one, in case it was the correct one.
  return depth == 1 && advance(depth, time, is_exact);
}

void WaveSurvey::start_again() {
  const unsigned failed_checks = failed_checks_ + 1;
  *this = WaveSurvey(most_depth_);
  failed_checks_ = failed_checks;
}

bool WaveSurvey::advance(Count depth, Duration time, bool is_exact) {
  is_speed_checked_ = false;
  latency_ = std::min(latency_, time);
  const bool is_flat = time <= latency_ * same_time;
  if (!is_flat && depth > depth_ + 1) {
    phase_ = Phase::stepping;
    return false;
  }
  retries_step_ = !is_flat && !is_exact && !retries_step_ && depth_ == flat_depth_ && phase_ != Phase::done;
  if (retries_step_) return false;

  const bool is_jump = !is_flat && time * static_cast<double>(depth_) > time_ * static_cast<double>(depth) * least_jump;
  if (is_jump) {
    wave_depth_ = depth_;
    if (std::exchange(phase_, Phase::done) != Phase::done) {
      doubt_ = Doubt{depth, time, time};
    } else if (is_exact && time > 2 * time_ * same_time && may_check()) {
      start_again();  // One more group cannot add this much, so the reading before the jump was wrong.
    }
    return false;
  }

  if (is_flat) flat_depth_ = depth;
  // The host's clock can only overstate a time, so only the device's clock can make a slice look flat by mistake.
  if (is_flat && is_exact && may_check()) doubt_ = Doubt{depth, time, std::max(time, time_)};
  if (!is_flat || phase_ != Phase::doubling) phase_ = Phase::stepping;
  // If the time falls during the climb, the next step cannot be predicted, so the survey ends.
  if (!is_flat && time < time_) phase_ = Phase::done;
  step_ = is_flat ? Duration{} : time - time_;
  depth_ = depth;
  time_ = time;
  // A compute unit holds at most `most_depth_` groups, so the jump must come next, and need not be tried.
  wave_depth_ = depth == most_depth_ ? depth : 1;
  return true;
}

}  // namespace clslice
