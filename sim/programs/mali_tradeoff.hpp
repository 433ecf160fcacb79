#pragma once

#include "bench/tradeoff/results.hpp"

namespace clslice::sim {

/// The sweeps of clslice-tradeoff, on the RK3288 under kbase. Repeats differ in the seed of the model's noise.
bench::Tradeoff simulate_tradeoff();

}  // namespace clslice::sim
