#include "bench/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "bench/clock.hpp"

namespace clslice::bench {
namespace {

// Speed changes with size, so only a trial that takes at least this fraction of the target time is extrapolated from.
constexpr double trusted_part_of_target = 0.4;
constexpr double most_growth_per_trial = 16;

// The first run pays for compiling, for the first touch of memory, and for the dispatcher's cold start. A library's
// kernels may need their twins only in a later run.
Duration best_time(const Workload& workload, Launcher& launcher, Route route) {
  Duration best = Duration::max();
  for (int run = 0; run < (route == Route::layer ? 4 : 2); ++run) {
    const Clock::time_point start = Clock::now();
    workload.enqueue(launcher);
    const Duration device_time = launcher.finish().device_time;
    // Wall time includes the pauses of a share below 1, but the layer does not time every launch.
    const bool is_timed = route == Route::library && device_time > Duration::zero();
    best = std::min(best, is_timed ? std::min(device_time, since(start)) : since(start));
  }
  return best;
}

}  // namespace

std::size_t calibrate(const Rig& rig, Options options, const Scalable& scalable, Duration target) {
  options.on_warning = nullptr;
  const std::unique_ptr<Launcher> launcher = make_sliced_launcher(rig, options, scalable.route);
  for (std::size_t size = scalable.smallest;;) {
    const double shortfall = target / best_time(*scalable.make(size), *launcher, scalable.route);
    const auto scaled_by = [&](double work) {
      const double scaled = std::ceil(static_cast<double>(size) * std::pow(work, 1 / scalable.exponent));
      return static_cast<std::size_t>(
          std::clamp(scaled, static_cast<double>(scalable.smallest), static_cast<double>(scalable.largest)));
    };
    if (shortfall * trusted_part_of_target <= 1 || size == scalable.largest) return scaled_by(shortfall);
    size = scaled_by(std::min(shortfall * 1.5 * trusted_part_of_target, most_growth_per_trial));
  }
}

std::uint64_t iterations_lasting(const Rig& rig, const Workload& workload, Duration target) {
  WholeLauncher launcher(rig);
  workload.warm_up(launcher);
  launcher.finish();
  const auto time_of = [&](std::uint64_t iterations) {
    const Clock::time_point start = Clock::now();
    for (std::uint64_t i = 0; i < iterations; ++i) workload.enqueue(launcher);
    launcher.finish();
    return since(start);
  };
  for (std::uint64_t iterations = 1;; iterations *= 4) {
    // One stall of the host must not cut the run short.
    const double shortfall = target / std::min(time_of(iterations), time_of(iterations));
    if (shortfall <= 8) return std::max<std::uint64_t>(std::llround(static_cast<double>(iterations) * shortfall), 1);
  }
}

}  // namespace clslice::bench
