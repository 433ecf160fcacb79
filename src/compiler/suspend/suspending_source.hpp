#pragma once

#include "compiler/analysis/analysis.hpp"
#include "compiler/twin/outline.hpp"

namespace clslice {

/// Rewrites a kernel that can have a twin so that it suspends and resumes by itself, or says why that cannot be done.
/// The result is empty if the kernel has no loop that may be long. `may_keep_barriers` is the Question's.
Suspension suspension_of(const Outline& outline, const clang::FunctionDecl& kernel, const TripBounds& bounds,
                         bool may_keep_barriers);

}  // namespace clslice
