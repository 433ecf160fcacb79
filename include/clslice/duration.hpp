#pragma once

#include <chrono>

namespace clslice {

/// count() is in milliseconds. Every std::chrono duration converts to it.
using Duration = std::chrono::duration<double, std::milli>;

}  // namespace clslice
