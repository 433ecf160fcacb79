#pragma once

#include <chrono>

namespace clslice {

/// When this process began, rounded up to the kernel's tick. The epoch if that is unknown.
std::chrono::system_clock::time_point process_start();

}  // namespace clslice
