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
  Parameters parameters;  ///< As the driver tells them.
  GroupLimits group_limits;
  std::optional<Triple> required_local_size;
  bool is_on_gpu;
  bool has_global_variables;  ///< Its device supports program-scope variables.

  /// What clslice aims at where it chooses a local size and does not know the work.
  Count usual_group_items;

  // Whether the option of that name lists it.
  bool is_exempt;
  bool is_offset_safe;
  bool is_ascending;
  bool is_any_order;

  Suspend suspend;
  Count max_groups = most_groups;  ///< In a slice. Only a trial of the verify option lowers it.

  /// A smaller group would end no sooner, or leave a GPU part empty.
  Count least_group_items() const { return is_on_gpu ? 2 * group_limits.multiple : 1; }

  /// For a launch that gives none. It divides `global`.
  Triple default_local_size(const Triple& global, Count most_items) const;
};

}  // namespace clslice
