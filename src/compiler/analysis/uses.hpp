// Finds what a kernel uses: the facts that need no values.
#pragma once

#include <map>
#include <vector>

#include "compiler/analysis/call_graph.hpp"
#include "facts/facts.hpp"

namespace clslice {

class Uses {
 public:
  explicit Uses(const CallGraph& graph) : graph_(graph) {}

  /// Adds to `range_queries`, `obstacles`, `program_variables`, `waits_across_groups` and `group_uses`.
  void find(const clang::FunctionDecl& kernel, KernelFacts& facts);

  /// For one function alone, ignoring code that a constant condition prevents from running.
  struct OfFunction {
    KernelFacts facts;
    std::vector<const clang::FunctionDecl*> callees;
  };

 private:
  const OfFunction& of(const clang::FunctionDecl& definition);

  const CallGraph& graph_;
  std::map<const clang::FunctionDecl*, OfFunction> functions_;
};

}  // namespace clslice
