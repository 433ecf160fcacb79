// Overlap has two queues write one buffer at once, which OpenCL leaves undefined. A driver that moves or caches whole
// buffers for each queue would lose writes.
#pragma once

#include "cli/spinner.hpp"
#include "cli/tune/choice.hpp"

namespace clslice::cli {

/// Runs pairs of launches that share a buffer, each on a queue of its own, and checks every byte. It lengthens no
/// launch beyond `longest_launch`. Throws Error.
SharedWrites test_shared_writes(const Spinner& spinner, Count wave_groups, Duration longest_launch);

}  // namespace clslice::cli
