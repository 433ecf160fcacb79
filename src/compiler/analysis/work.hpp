// Finds how much a kernel's work-items do, and what that depends on.
#pragma once

#include <unordered_map>

#include "compiler/analysis/analysis.hpp"
#include "compiler/analysis/effects.hpp"
#include "facts/facts.hpp"

namespace clslice {

class WorkFinder {
 public:
  explicit WorkFinder(const CallGraph& graph) : graph_(graph), effects_(graph) {}

  /// Sets `loops`, `item_work`, `uneven_work`, `data_dependent_work` and `steering_arguments`.
  TripBounds find(const clang::FunctionDecl& kernel, KernelFacts& facts);

 private:
  friend class Interpreter;

  const CallGraph& graph_;
  EffectFinder effects_;
  std::unordered_map<const clang::FunctionDecl*, double> fixed_costs_;  ///< For large functions that have no loop.
  std::size_t effort_ = 0;                                              ///< For all kernels so far.
};

}  // namespace clslice
