#pragma once

#include <CL/cl.h>

#include <string>

namespace clslice {

std::string status_name(cl_int status);

/// Throws an Error that keeps the driver's code and names the action, unless `status` is CL_SUCCESS.
void check(cl_int status, const char* action);

}  // namespace clslice
