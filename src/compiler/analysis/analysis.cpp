#include "compiler/analysis/analysis.hpp"

#include "compiler/analysis/call_graph.hpp"
#include "compiler/analysis/syntax.hpp"
#include "compiler/analysis/uses.hpp"
#include "compiler/analysis/work.hpp"

namespace clslice {
namespace {

std::string type_spelling(clang::QualType declared, const clang::ASTContext& context) {
  const clang::Type* type = declared.getCanonicalType().getTypePtr();
  if (type->isPipeType()) return "pipe";
  if (type->isPointerType()) {
    const clang::LangAS space = type->getPointeeType().getAddressSpace();
    const char* qualifier = space == clang::LangAS::opencl_local      ? "local "
                            : space == clang::LangAS::opencl_constant ? "constant "
                                                                      : "global ";
    return qualifier + type_spelling(type->getPointeeType(), context) + '*';
  }
  if (const auto* vector = type->getAs<clang::VectorType>())
    return type_spelling(vector->getElementType(), context) + std::to_string(vector->getNumElements());
  if (const auto* enumeration = type->getAs<clang::EnumType>()) {
    const clang::QualType integer = enumeration->getDecl()->getIntegerType();
    if (integer.isNull()) return "struct";
    // A packed one is narrower than an int, and one with a large constant is wider.
    return context.getTypeSize(integer) == 32 ? "int" : type_spelling(integer, context);
  }
  if (!type->isBuiltinType()) return "struct";

  // Clang writes "unsigned int", and "__read_only image2d_t".
  const std::string words = clang::QualType(type, 0).getAsString(context.getPrintingPolicy());
  return (type->isUnsignedIntegerType() ? "u" : "") + words.substr(words.rfind(' ') + 1);
}

}  // namespace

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
      facts.argument_types.push_back(type_spelling(type, kernel->getASTContext()));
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
