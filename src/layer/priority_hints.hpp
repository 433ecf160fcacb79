// cl_khr_priority_hints, on every device that can take queue properties. The engine orders launches by the hint, and
// the driver is told only if it knows the extension itself.
#pragma once

#include <string>
#include <vector>

#include "driver/table.hpp"

namespace clslice::layer {

inline constexpr const char* priority_hints = "cl_khr_priority_hints";

/// Whether only clslice, and not the driver, provides the extension on this device. Throws Error.
bool adds_priority_hints(cl_device_id device);

struct QueueRequest {
  std::vector<cl_queue_properties> given;       ///< With their terminator, unless there were none at all.
  std::vector<cl_queue_properties> for_driver;  ///< Likewise.
  int priority = 0;
};

/// Throws Error.
QueueRequest read_queue_request(cl_device_id device, const cl_queue_properties* properties);

}  // namespace clslice::layer
