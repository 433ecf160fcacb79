#include "slicing/wave_survey.hpp"

#include <algorithm>

namespace clslice {
namespace {

constexpr double flat_tolerance = 1.2;  // Up to this many latencies counts as no longer than one.
constexpr double least_jump = 1.05;     // A rise in the time per layer that noise is unlikely to give twice.

// A part wave wastes at most one latency per slice. With this many in the target, that is not worth a survey.
constexpr double negligible_latencies = 100;

constexpr unsigned most_failed_checks = 3;  // A device whose speed never settles still gets its work done.

}  // namespace

std::optional<Count> WaveSurvey::next(Duration target, Duration ceiling) const {
  if (layers_ == 0) return 1;
  if (const std::optional<Count> layers = next_larger(target, ceiling)) return layers;
  const bool needs_check =
      !is_speed_checked_ && failed_checks_ < most_failed_checks && most_layers_ > 1 && 2 * latency_ > target;
  return needs_check ? std::optional<Count>(1) : std::nullopt;
}

std::optional<Count> WaveSurvey::next_larger(Duration target, Duration ceiling) const {
  if (phase_ == Phase::done || layers_ >= most_layers_ || latency_ * negligible_latencies < target) return std::nullopt;

  const Duration expected = phase_ == Phase::confirming_jump ? jump_time_ : time_ + step_;
  if (expected > std::max(target, latency_ * flat_tolerance) || 2 * time_ > ceiling) return std::nullopt;
  return phase_ == Phase::doubling ? std::min(2 * layers_, most_layers_) : layers_ + 1;
}

bool WaveSurvey::check_speed(Duration time, bool is_exact) {
  const bool is_slower = time > latency_ * flat_tolerance;
  is_speed_checked_ = !is_slower && time * flat_tolerance >= latency_;
  if (is_speed_checked_) return flat_layers_ == 1;

  const unsigned failed_checks = ++failed_checks_;
  if (is_slower && !is_exact) return false;
  *this = WaveSurvey(most_layers_);
  failed_checks_ = failed_checks;
  return observe(1, time, is_exact);
}

bool WaveSurvey::observe(Count layers, Duration time, bool is_exact) {
  if (layers == 1 && layers_ != 0) return check_speed(time, is_exact);
  is_speed_checked_ = false;
  latency_ = std::min(latency_, time);
  const bool is_flat = time <= latency_ * flat_tolerance;
  if (!is_flat && layers > layers_ + 1) {
    phase_ = Phase::stepping;
    return false;
  }
  doubts_step_ = !is_flat && !is_exact && !doubts_step_ && layers_ == flat_layers_ && phase_ != Phase::confirming_jump;
  if (doubts_step_) return false;

  const bool is_jump =
      !is_flat && time * static_cast<double>(layers_) > time_ * static_cast<double>(layers) * least_jump;
  if (is_jump) {
    wave_layers_ = layers_;
    jump_time_ = time;
    phase_ = phase_ == Phase::confirming_jump ? Phase::done : Phase::confirming_jump;
    return false;
  }

  if (is_flat) flat_layers_ = layers;
  if (!is_flat || phase_ != Phase::doubling) phase_ = Phase::stepping;
  step_ = is_flat ? Duration{} : time - time_;
  layers_ = layers;
  time_ = time;
  // A unit holds no more than `most_layers_`, so the jump is known to come next without trying it.
  wave_layers_ = layers == most_layers_ ? layers : 1;
  return true;
}

}  // namespace clslice
