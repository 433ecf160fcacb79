#pragma once

#include <cstddef>

#include "driver/arguments.hpp"
#include "driver/queue_hold.hpp"
#include "engine/kernel.hpp"

namespace clslice {

/// A range as clEnqueueNDRangeKernel takes it.
struct RawRange {
  std::size_t dimensions = 0;
  const std::size_t* offset = nullptr;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
};

/// The launch's geometry, with its order, and a local size if it gave none. Slices would hide from the driver that the
/// whole range cannot run, so that is checked here. Throws an Error with the code that the specification gives.
Geometry checked_geometry(const Kernel& kernel, const RawRange& range);

// These too throw as the enqueue would have failed.

/// `with_arguments` is a kernel object of `kernel` on which `arguments` are set.
void check_local_memory(const Kernel& kernel, cl_kernel with_arguments, const Arguments& arguments);
void check_wait_list(EventList wait_list, cl_context context);

}  // namespace clslice
