#pragma once

#include "compiler/suspend/plan.hpp"

namespace clslice::suspend {

/// Whether all items of a group surely go through the same iterations of the same metered loops. They then run out of
/// fuel together, and need no vote.
bool stops_together(const clang::FunctionDecl& kernel, const Plan& plan);

}  // namespace clslice::suspend
