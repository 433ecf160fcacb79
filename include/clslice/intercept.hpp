// Slicing for the kernels that a program's libraries enqueue by themselves, as CLBlast does. See
// docs/reference/layer.md.
#pragma once

#include "clslice/export.hpp"
#include "clslice/handles.hpp"
#include "clslice/options.hpp"

namespace clslice {

/// Turns on, for this process, what `clslice run` does. Call it before any OpenCL call and before starting threads,
/// since it changes the environment for a moment. Later calls change only the budget, the share, the policy and
/// `cascade`. Throws Error.
CLSLICE_API void intercept(const Options& options = {});

/// Commands in `queue` are from now on left to the driver, neither sliced nor paced. Dispatcher::submit ignores this.
CLSLICE_API void exempt(Borrowed<cl_command_queue> queue);

}  // namespace clslice
