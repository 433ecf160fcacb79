#pragma once

#include <cstdlib>

#include "core/variables.hpp"

namespace clslice {

/// For clslice's own tools and benchmarks, which measure the driver and must not be sliced from outside, nor be subject
/// to rules. intercept() still works. Call it before the first OpenCL call, and before there are threads.
inline void keep_layer_out() { setenv(enabled_variable, "off", 1); }

}  // namespace clslice
