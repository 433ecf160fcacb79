#pragma once

#include <memory>
#include <optional>
#include <string>

#include "program/parameters.hpp"
#include "program/program.hpp"
#include "slicing/local_size.hpp"

namespace clslice {

/// What the driver and the options say of one kernel of one program on one device. It never changes.
struct KernelInfo {
  /// `sample` is only queried. Throws Error.
  KernelInfo(cl_kernel sample, std::shared_ptr<Program> its_program, const DeviceInfo& device, const Options& options);

  std::shared_ptr<Program> program;
  std::string name;
  cl_uint argument_count;
  Parameters parameters;  ///< As the driver reports them.
  GroupLimits group_limits;
  std::optional<Triple> required_local_size;
  bool is_on_gpu;
  bool has_global_variables;  ///< Its device supports program-scope variables.

  /// The group size that clslice aims for when it chooses a local size and does not know the kernel's work.
  Count usual_group_items;

  // Whether the option of the same name lists this kernel.
  bool is_exempt;
  bool is_offset_safe;
  bool is_ascending;
  bool is_any_order;

  Suspend suspend;
  Count max_groups = most_groups;  ///< In a slice. Only a trial of the verify option lowers it.

  /// A smaller group would end no sooner, or would leave a GPU partly empty.
  Count least_group_items() const { return is_on_gpu ? 2 * group_limits.multiple : 1; }

  /// For a launch that gives no local size. The result divides `global`.
  Triple default_local_size(const Triple& global, Count most_items) const;
};

}  // namespace clslice
