// Enqueueing kernels and observing their events.
#pragma once

#include <optional>

#include "clslice/duration.hpp"
#include "driver/handle.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

/// Enqueues and flushes, since drivers merge what is flushed together. Returns the driver's status.
cl_int run_range(cl_command_queue queue, cl_kernel kernel, const Geometry& range, bool has_local_size,
                 EventHandle& event);

/// CL_COMPLETE or below once the command has ended. A failed query counts as a failed command.
cl_int execution_status(cl_event event);

struct DeviceTimes {
  Duration running;
  Duration since_queued;  ///< From the enqueue to the end.
};

/// Empty where profiling is off, or gives times that cannot be true.
std::optional<DeviceTimes> device_times(cl_event event);

}  // namespace clslice
