#pragma once

#include <functional>
#include <memory>

#include "bench/workload.hpp"

namespace clslice::bench {

/// A workload whose time grows as a power of its size.
struct Scalable {
  std::function<std::unique_ptr<Workload>(std::size_t size)> make;
  double exponent;
  std::size_t smallest;
  std::size_t largest;
  Route route = Route::library;
};

/// The size at which one iteration takes about `target` on the device, or the nearest there is. Every trial is sliced
/// under `options`, and on Route::library by a dispatcher that is then discarded with all it learnt.
std::size_t calibrate(const Rig& rig, Options options, const Scalable& scalable, Duration target);

/// How many iterations, run whole, take about `target`. At least one.
std::uint64_t iterations_lasting(const Rig& rig, const Workload& workload, Duration target);

}  // namespace clslice::bench
