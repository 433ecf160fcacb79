// What cl/resuming.cl does on a device, done on the host.
#pragma once

#include "sim/objects.hpp"

namespace clslice::sim {

/// Whether it is a twin's kernel that can stop in its loop. It has three extra arguments if it has marks, and otherwise
/// four.
bool is_resuming(const Kernel& kernel);

/// For how long the group with `index` in a slice of such a kernel runs.
Duration cost_of_pass(const Dispatch& dispatch, Count index);

/// Saves its state and reports. Returns whether it has finished in this slice.
bool end_pass(const Dispatch& dispatch, Count index);

}  // namespace clslice::sim
