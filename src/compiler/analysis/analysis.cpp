#include "compiler/analysis/analysis.hpp"

#include "compiler/analysis/call_graph.hpp"
#include "compiler/analysis/syntax.hpp"
#include "compiler/analysis/uses.hpp"
#include "compiler/analysis/work.hpp"

namespace clslice {

Analysis analyse(const std::vector<clang::ASTContext*>& units) {
  const CallGraph graph(units);
  Uses uses(graph);
  WorkFinder work(graph);
  Analysis analysis;
  for (const clang::FunctionDecl* kernel : graph.kernels()) {
    const std::string name = kernel->getNameAsString();
    const auto [entry, is_new] = analysis.kernels.try_emplace(name);
    KernelFacts& facts = entry->second;
    if (!is_new) {
      const Finding second = finding_at("a second kernel of this name", kernel->getLocation(), kernel->getASTContext());
      add_finding(facts.obstacles, second);
      facts.item_work.reset();
      continue;
    }
    facts.place = finding_at(name, kernel->getLocation(), kernel->getASTContext());
    for (const clang::ParmVarDecl* parameter : kernel->parameters()) {
      facts.argument_names.push_back(parameter->getNameAsString());
      const clang::QualType type = parameter->getType();
      if (type->isImageType() || type->isPipeType() ||
          (type->isPointerType() && type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_local)) {
        facts.memory_arguments.push_back(parameter->getFunctionScopeIndex());
      }
    }
    uses.find(*kernel, facts);
    analysis.trip_bounds[name] = work.find(*kernel, facts);
  }
  return analysis;
}

}  // namespace clslice
