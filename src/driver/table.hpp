#pragma once

#include <CL/cl_icd.h>

namespace clslice {

using DriverTable = cl_icd_dispatch;

/// The entry points through which clslice makes every OpenCL call. They are libOpenCL's, unless the layer is active.
/// Then they are the ones below the layer, so that our own calls are never sliced again. Entries newer than 1.1 may be
/// null.
const DriverTable& driver();

/// `table` must outlive every use. Null returns to libOpenCL's.
void use_driver(const DriverTable* table);

}  // namespace clslice
