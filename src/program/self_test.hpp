#pragma once

#include <CL/cl.h>

#include <string>

#include "slicing/route.hpp"

namespace clslice {

/// Whether the real prelude, or else plain offsets, give exact ids on a driver. It runs a tiny kernel in a small grid
/// and in a large one, with offsets above 65535. Throws Error if the test itself cannot run.
bool run_self_test(cl_context context, cl_device_id device, Route route);

struct SelfTestResult {
  bool twins_work = false;
  bool offsets_work = false;
};

inline SelfTestResult run_self_tests(cl_context context, cl_device_id device) {
  return {run_self_test(context, device, Route::prelude), run_self_test(context, device, Route::offsets)};
}

/// A stored result is valid only for this source.
std::string self_test_source();

}  // namespace clslice
