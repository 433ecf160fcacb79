// The layer under `clslice run --observe`. It takes the place of all the other parts: every call goes to the driver as
// the program made it, and the commands are timed.
#pragma once

#include "driver/table.hpp"
#include "scheduler/observer.hpp"

namespace clslice::layer {

/// Returns false, and leaves the table alone, unless the process is only to be observed.
bool hook_for_observing(DriverTable& table);

/// Marks the device as observed in the status file, and returns those that keep its records. Throws Error.
Observers observers_of_observed(const DeviceInfo& device);

}  // namespace clslice::layer
