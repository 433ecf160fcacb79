// What reading a program finds out about its kernels.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "facts/formula.hpp"

namespace clslice {

/// Something in the user's source, and where it stands.
struct Finding {
  std::string what;   ///< A function's name, or a phrase such as "inline assembly".
  std::string file;   ///< Empty for the program's own source.
  unsigned line = 0;  ///< Zero if there is no source.
};

struct LoopFacts {
  Finding place;  ///< For a loop with no formula, `what` says why.

  /// The most times that one work-item runs the body, each time that it enters the loop.
  std::optional<Formula> trips;
};

/// A kernel as it is rewritten to suspend and resume by itself. It is empty if no loop may be long.
struct Suspension {
  /// A program that holds this kernel alone and reads no file, for the prelude and cl/suspending.cl to go in front of.
  std::string source;

  std::optional<Finding> obstacle;  ///< Why it could not be rewritten, as a phrase that can follow "it has".
  std::uint64_t fuel_work = 0;      ///< How many operations one unit of fuel stands for.

  /// The indexes of the arguments in local memory, at most 16. The twin takes their sizes as its last argument.
  std::vector<unsigned> local_arguments;
};

/// Each fact covers the kernel and every function that it calls. The facts are conservative: a list may include too
/// much, but never too little.
struct KernelFacts {
  Finding place;  ///< Its name and where it is defined.
  std::vector<std::string> argument_names;

  /// With typedefs resolved, and no qualifier but a pointer's address space: "float4", "global uint*". Empty for
  /// SPIR-V.
  std::vector<std::string> argument_types;

  std::vector<unsigned> memory_arguments;  ///< The indexes of its images, pipes and pointers, other than local ones.

  /// Calls whose results a global offset changes, such as get_group_id. With none, the kernel needs no twin.
  std::vector<Finding> range_queries;

  /// What no twin can correct, so that the kernel must run whole: raw reads of ids, device-side enqueue, a function
  /// whose body is missing.
  std::vector<Finding> obstacles;

  /// Uses of writable program-scope variables, which a twin would not share with the original.
  std::vector<Finding> program_variables;

  /// Things that one group could use to wait for another: an atomic's result, a volatile access, inline assembly.
  std::vector<Finding> waits_across_groups;

  /// Things that make its results depend on how work-items are grouped: local ids and sizes, group ids and counts,
  /// barriers, local memory, work-group and sub-group functions. With none, any local size gives equal results.
  std::vector<Finding> group_uses;

  /// What may make later groups far more expensive than earlier ones: a loop whose trip count, or whether it is
  /// reached, depends on an id or on memory. An upper bound on an id, as in `if (i >= n) return`, is not listed.
  std::vector<Finding> uneven_work;

  /// Why two launches with equal sizes and arguments may take very different times, so that no measured time can be
  /// trusted: a loop that has no formula, that may leave early on data, or that is reached under a condition on memory.
  std::vector<Finding> data_dependent_work;

  /// The indexes of the scalar arguments that decide how much of `item_work` is really done, in a way that the formula
  /// does not show. An example is `n` in `if (get_global_id(0) >= n) return` ahead of a loop.
  std::vector<unsigned> steering_arguments;

  std::vector<LoopFacts> loops;

  /// The most operations that one work-item performs, roughly weighted. Unset if any loop has no formula.
  std::optional<Formula> item_work;

  bool has_marked_loop = false;  ///< It uses cl/resumable.h.

  /// A program that holds this kernel alone and reads no file, with its range queries corrected from one more argument
  /// (see twin_argument.hpp). Empty if it needs no twin or can have none.
  std::string twin_source;

  /// A program that holds this kernel alone, with its range queries unchanged, for the prelude to go in front of. Set
  /// only for a kernel with `uneven_work` that can have a twin.
  std::string own_source;

  Suspension suspension;
};

/// What is known of one build of a program.
struct ProgramFacts {
  /// Why there are no facts, as a phrase for the user. Empty if there are.
  std::string failure;

  std::map<std::string, KernelFacts> kernels;

  /// The options to build a twin with: the program's, less those that the twin's source has already applied.
  std::string twin_options;
};

}  // namespace clslice
