#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>
#include <vector>

#include "slicing/geometry.hpp"

namespace clslice {

struct DeviceInfo {
  cl_device_id id = nullptr;
  cl_device_type type = 0;
  std::string name;
  std::string vendor;
  std::string version_text;  ///< "OpenCL 1.2 v1.r14p0-01rel0"
  std::string driver_version;
  std::string platform_name;
  std::string extensions;
  unsigned version = 0;  ///< 12 for OpenCL 1.2.

  Count compute_units = 1;
  Count most_group_items = 1;
  Triple most_group_sizes{1, 1, 1};
  Count local_memory_bytes = 0;
  unsigned address_bits = 0;

  /// Whether it runs non-uniform groups for programs that are built to allow them.
  bool has_non_uniform_groups = false;

  /// Whether it claims program-scope variables, and so can be trusted to report a program's.
  bool has_global_variables = false;

  bool has_extension(std::string_view extension) const;

  /// "cpu", "gpu" or "other". A simulator claims every type, and counts as a CPU.
  const char* type_name() const;
};

/// As in DeviceInfo. Throws Error.
unsigned version_of(cl_device_id device);

DeviceInfo describe_device(cl_device_id device);

/// Text that is the same for this device in every process, and different for any other. Throws Error.
std::string identity_of(const DeviceInfo& device);

/// Every device of every platform, in the loader's order.
std::vector<cl_device_id> all_devices();

}  // namespace clslice
