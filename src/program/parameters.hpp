// What a kernel declares, and whether an argument fits it. A driver checks little more than an argument's size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clslice/error.hpp"
#include "driver/arguments.hpp"
#include "driver/device_info.hpp"

namespace clslice {

struct Parameter {
  /// From a type as OpenCL C spells it, with no qualifier but a pointer's address space: "float4", "global uint*".
  explicit Parameter(std::string its_spelling = {});

  std::string spelling;
  ArgumentType type = ArgumentType::unknown;  ///< `plain` for a name that is not OpenCL's, which may be a typedef.
  unsigned element_bytes = 0;                 ///< Of an integer or a float.
  unsigned elements = 0;

  bool is_open() const { return type == ArgumentType::unknown || type == ArgumentType::plain; }
  unsigned bytes() const { return element_bytes * (elements == 3 ? 4 : elements); }
};

/// Empty if nothing is known.
using Parameters = std::vector<Parameter>;

/// Some drivers tell only of a program that was built with -cl-kernel-arg-info.
Parameters query_parameters(cl_kernel kernel, cl_uint count, const DeviceInfo& device);

/// With `spellings`, one for each parameter, in place of what the driver left open.
Parameters completed(Parameters parameters, const std::vector<std::string>& spellings);

enum class Checking {
  handles,  ///< Only for what would make the driver follow a wrong handle.
  all,
};

/// Why `argument` does not fit, if that is certain.
std::optional<Error> argument_fault(const Parameter& parameter, const Arguments::Entry& argument, Checking checking);

/// Throws the first fault.
void check_arguments(const Parameters& parameters, const Arguments& arguments, Checking checking);

/// `unknown` if the driver does not say.
ArgumentType type_of_memory(cl_mem memory);

}  // namespace clslice
