// What the functions that the driver supplies mean for slicing.
#pragma once

#include <optional>

#include "compiler/analysis/call_graph.hpp"

namespace clslice {

/// Each is named after its function, less "get_".
enum class WorkItemFunction {
  work_dim,
  global_id,
  local_id,
  local_linear_id,
  local_size,
  enqueued_local_size,
  group_id,
  num_groups,
  global_size,
  global_offset,
  global_linear_id
};

/// Whether a slice with a real global offset gets another result than the whole launch would.
constexpr bool is_range_query(WorkItemFunction function) { return function >= WorkItemFunction::group_id; }

/// Nothing for any other call, such as one of the program's own function of the same name.
std::optional<WorkItemFunction> work_item_function(const Call& call);

}  // namespace clslice
