#pragma once

#include <set>
#include <string>
#include <string_view>

#include "driver/handle.hpp"

namespace clslice {

// These throw Error.

ProgramHandle program_from_source(cl_context context, std::string_view source);

/// Also builds it.
ProgramHandle program_from_binary(cl_context context, cl_device_id device, std::string_view binary,
                                  const std::string& options);

std::string platform_name_of(cl_program program);

/// Empty if the program has no binary for `device`.
std::string binary_of(cl_program program, cl_device_id device);

/// If `status`, from a build, compile or link, is a failure: throws an Error that holds the compiler's log.
void check_build(cl_int status, cl_program program, cl_device_id device);

KernelHandle make_kernel(cl_program program, const std::string& name);

/// By way of kernel objects, since OpenCL 1.1 has no query for them.
std::set<std::string> kernel_names_of(cl_program program);

}  // namespace clslice
