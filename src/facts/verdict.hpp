// The conclusions that are drawn from a kernel's facts. The engine acts on them and `clslice explain` prints them, so
// the two cannot disagree.
#pragma once

#include <string>

#include "facts/facts.hpp"
#include "slicing/route.hpp"

namespace clslice {

/// Each reason is a sentence about "it", the kernel, with no capital and no full stop, so that it can follow a colon.
struct Verdict {
  enum class Work {
    bounded,         ///< Its arguments and sizes decide it, and KernelFacts::item_work bounds it at enqueue.
    data_dependent,  ///< It may depend on memory, so one launch does not reliably predict the next.
    unknown,         ///< There are no facts.
  };

  Route route = Route::prelude;
  std::string reason;

  /// Whether a large range leaves `route` for the prelude, whose slices can each sample the whole range.
  bool samples_large_ranges = false;
  std::string sampling_reason;

  Work work = Work::unknown;
  std::string work_reason;
};

/// What decides a verdict besides the facts.
struct Circumstances {
  bool has_source = true;  ///< False for SPIR-V, of which no twin can be built.

  /// Whether the device claims to support program-scope variables. PoCL 3 compiles them without claiming to, and keeps
  /// one copy for launches with an offset and another for launches with none.
  bool has_variables = true;
};

Verdict verdict_on(const ProgramFacts& program, const std::string& kernel_name, Circumstances circumstances = {});

/// Whether its work may vary along its range, and a twin that samples the range would be the same program.
bool may_sample(const KernelFacts& kernel);

/// Why a kernel has no suspending twin, in the manner of a Verdict's reasons. Empty if it has one.
std::string suspension_obstacle(const KernelFacts& kernel);

/// The enumerator's own name.
const char* name_of(Verdict::Work work);

/// "line 12", "util.h:12", or empty if there is no source.
std::string place_text(const Finding& finding);

}  // namespace clslice
