#pragma once

#include "compiler/twin/outline.hpp"

namespace clslice {

/// Rewrites a kernel that can have a twin so that it suspends and resumes by itself, or says why that cannot be done.
/// The result is empty if the kernel has no loop that may be long.
Suspension suspension_of(const Outline& outline, const clang::FunctionDecl& kernel);

}  // namespace clslice
