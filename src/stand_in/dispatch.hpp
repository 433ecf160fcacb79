#pragma once

#include <CL/cl_icd.h>

namespace clslice::stand_in {

/// The real library's entry points, with clslice's layer above them. The first call loads both, so a program that never
/// uses OpenCL loads no driver. No entry that entries.def names is null.
const cl_icd_dispatch& dispatch() noexcept;

}  // namespace clslice::stand_in
