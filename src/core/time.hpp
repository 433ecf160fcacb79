#pragma once

#include <chrono>

#include "clslice/duration.hpp"

namespace clslice {

/// A moment on the host's steady clock, or on a test's virtual one.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;

inline constexpr Time never = Time::max();

}  // namespace clslice
