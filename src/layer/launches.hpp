#pragma once

#include "intake/range_check.hpp"

namespace clslice::layer {

/// clEnqueueNDRangeKernel for a program that calls clslice explicitly. The launch is held even if it is short or its
/// queue is exempt. An invalid launch is refused, instead of being left to the driver. Throws Error.
cl_int enqueue_job(cl_command_queue queue, cl_kernel kernel, const RawRange& range, EventList wait_list,
                   cl_event* event);

}  // namespace clslice::layer
