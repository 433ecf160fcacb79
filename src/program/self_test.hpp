#pragma once

#include <CL/cl.h>

#include <string>

namespace clslice {

/// Which ways of slicing give exact ids on a driver.
struct SelfTestResult {
  bool twins_work = false;
  bool offsets_work = false;
};

/// Runs the real prelude, and plain offsets, in a small grid and a large one with offsets above 65535. Each kernel
/// is tiny. Throws Error if the test itself cannot run.
SelfTestResult run_self_test(cl_context context, cl_device_id device);

/// A result holds only for this source.
std::string self_test_source();

}  // namespace clslice
