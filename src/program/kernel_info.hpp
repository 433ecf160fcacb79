#pragma once

#include <memory>
#include <optional>
#include <string>

#include "program/program.hpp"

namespace clslice {

/// What the driver and the options say of one kernel of one program on one device. It never changes.
struct KernelInfo {
  /// `sample` is only queried. Throws Error.
  KernelInfo(cl_kernel sample, std::shared_ptr<Program> its_program, cl_device_id device, const Options& options);

  std::shared_ptr<Program> program;
  std::string name;
  cl_uint argument_count;
  Count most_group_items;
  Count preferred_multiple;
  std::optional<Triple> required_local_size;
  bool is_exempt;
  bool is_offset_safe;

  /// Whether its groups may run in any order, so that each slice can sample the whole range.
  bool takes_any_order;

  /// Does not block. It is never null: a launch that must run whole gets a slicer that says why.
  std::shared_ptr<Slicer> slicer_for(const Geometry& launch) const;
};

}  // namespace clslice
