#pragma once

#include <cstddef>

#include "driver/arguments.hpp"
#include "driver/gate.hpp"
#include "program/kernel_info.hpp"
#include "scheduler/device_setup.hpp"

namespace clslice {

/// A range as clEnqueueNDRangeKernel takes it.
struct RawRange {
  std::size_t dimensions = 0;
  const std::size_t* offset = nullptr;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
};

/// The launch's geometry, with its order, and a local size if it gave none. Slicing would hide from the driver that the
/// whole range is invalid, so that is checked here. Throws an Error with the code that the specification gives.
Geometry checked_geometry(const KernelInfo& kernel, const DeviceSetup& device, const RawRange& range);

// These too throw as the enqueue would have failed.

/// `with_arguments` is a kernel object on which `arguments` are set.
void check_local_memory(const DeviceInfo& device, cl_kernel with_arguments, const Arguments& arguments);
void check_wait_list(EventList wait_list, cl_context context);

}  // namespace clslice
