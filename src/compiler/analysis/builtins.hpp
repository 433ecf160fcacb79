// What the functions that the driver supplies mean for slicing.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/analysis/call_graph.hpp"

namespace clang {
class AsmStmt;
}

namespace clslice {

/// Each is named after its function, without the "get_".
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

/// Whether a slice with a real global offset gets a different result than the whole launch would.
constexpr bool is_range_query(WorkItemFunction function) { return function >= WorkItemFunction::group_id; }

/// Empty for any other call, such as a call of the program's own function of the same name.
std::optional<WorkItemFunction> work_item_function(const Call& call);

/// By the name alone.
std::optional<WorkItemFunction> work_item_function(std::string_view name);

// In the operations of KernelFacts::item_work, for each lane of a vector.
inline constexpr double memory_access_cost = 4;
inline constexpr double division_cost = 8;

/// A function that has no body in the program.
struct Builtin {
  enum class Kind {
    plain,       ///< Its result follows from its arguments, and from the memory that they point to.
    work_item,   ///< See work_item_function().
    group,       ///< It involves the other items of the group.
    group_copy,  ///< The same, and its third argument is a length.
    copy,        ///< Its third argument is a length.
    atomic,
    wait,     ///< A fence, or an operation on a pipe.
    enqueue,  ///< A part of device-side enqueue.
    unknown   ///< It may do anything, such as read raw ids.
  };

  Kind kind = Kind::unknown;
  double cost = 1;  ///< In the operations of KernelFacts::item_work, for each lane of a vector.
};

Builtin builtin_of(const clang::FunctionDecl& callee);

enum class Assembly {
  arithmetic,  ///< It computes its outputs from its inputs.
  opaque,      ///< It may loop, wait or involve other items, but names nothing that slicing changes.
  reads_ids
};

Assembly assembly_of(const clang::AsmStmt& statement);

}  // namespace clslice
