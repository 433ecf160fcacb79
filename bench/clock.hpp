#pragma once

#include <chrono>

#include "clslice/duration.hpp"

namespace clslice::bench {

using Clock = std::chrono::steady_clock;

inline Duration since(Clock::time_point start) { return Clock::now() - start; }

inline double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace clslice::bench
