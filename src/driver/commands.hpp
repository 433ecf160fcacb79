// Enqueueing kernels and observing their events.
#pragma once

#include <algorithm>
#include <optional>

#include "clslice/duration.hpp"
#include "driver/handle.hpp"
#include "slicing/geometry.hpp"

namespace clslice {

std::array<std::size_t, 3> as_sizes(const Triple& values);

/// Returns the driver's status.
cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, const Geometry& range, bool has_local_size,
                     EventHandle& event);

/// Flushes the queue that the event's command is in. Returns the driver's status.
cl_int flush_queue_of(cl_event event);

/// CL_COMPLETE or below once the command has ended. A failed query counts as a failed command.
cl_int execution_status(cl_event event);

struct DeviceTimes {
  cl_ulong queued;  ///< In nanoseconds, on the device's clock.
  cl_ulong start;
  cl_ulong end;

  Duration until_end(cl_ulong from) const {
    return std::chrono::duration<cl_ulong, std::nano>(end - std::min(from, end));
  }

  Duration running_time() const { return until_end(start); }

  /// A device time that exceeds what the host saw, by more than two clocks may differ, is not a valid reading.
  bool fits_in(Duration host_time) const { return running_time() <= host_time * 1.1 + Duration(0.1); }
};

/// Empty where profiling is off, or gives times that cannot be true.
std::optional<DeviceTimes> device_times(cl_event event);

}  // namespace clslice
