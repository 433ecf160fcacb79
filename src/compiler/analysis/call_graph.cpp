#include "compiler/analysis/call_graph.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

#include <algorithm>
#include <set>

namespace clslice {
namespace {

std::string link_name(const clang::FunctionDecl& function) {
  std::string name = function.getNameAsString();
  if (!function.hasAttr<clang::OverloadableAttr>()) return name;
  name += '(';
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    name += parameter->getType().getCanonicalType().getUnqualifiedType().getAsString() + ',';
  }
  return name;
}

bool is_only_inline(const clang::FunctionDecl& definition) {
  return definition.isInlined() && !definition.isInlineDefinitionExternallyVisible();
}

/// Which of two definitions with one name the linker takes.
int link_rank(const clang::FunctionDecl& definition) {
  if (is_only_inline(definition)) return 0;
  return definition.isWeak() ? 1 : 2;
}

}  // namespace

CallGraph::CallGraph(const std::vector<clang::ASTContext*>& units) {
  for (const clang::ASTContext* unit : units) {
    for (const clang::Decl* declaration : unit->getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr) continue;
      const bool is_renamed =
          function->hasAttr<clang::AsmLabelAttr>() || function->getNameAsString().rfind("_Z", 0) == 0;
      const bool has_body = function->doesThisDeclarationHaveABody();
      if (function->hasAttr<clang::AliasAttr>() || (has_body && is_renamed)) disguised_.push_back(function);
      if (!has_body) continue;
      if (function->hasAttr<clang::OpenCLKernelAttr>()) kernels_.push_back(function);
      if (!function->isExternallyVisible()) continue;
      const clang::FunctionDecl*& exported = exported_[link_name(*function)];
      if (exported == nullptr || link_rank(*function) > link_rank(*exported)) exported = function;
    }
  }
}

const clang::FunctionDecl* CallGraph::definition_of(const clang::FunctionDecl& function) const {
  const auto [entry, is_new] = definitions_.try_emplace(&function, nullptr);
  if (!is_new) return entry->second;
  const clang::FunctionDecl* own = nullptr;
  if (function.hasBody(own)) entry->second = own;
  const bool is_linked = entry->second == nullptr || own->isWeak();
  if (is_linked && function.isExternallyVisible() && !function.getMostRecentDecl()->hasAttr<clang::AsmLabelAttr>()) {
    const auto exported = exported_.find(link_name(function));
    if (exported != exported_.end()) entry->second = exported->second;
  }
  return entry->second;
}

const clang::FunctionDecl* CallGraph::rival_of(const clang::FunctionDecl& definition) const {
  if (!definition.isExternallyVisible() || !is_only_inline(definition)) return nullptr;
  const clang::FunctionDecl* exported = exported_.at(link_name(definition));
  return is_only_inline(*exported) ? nullptr : exported;
}

Call CallGraph::resolve(const clang::CallExpr& expression) const {
  const clang::FunctionDecl* callee = expression.getDirectCallee();
  return {&expression, callee, callee != nullptr ? definition_of(*callee) : nullptr};
}

const std::vector<Call>& CallGraph::calls_in(const clang::FunctionDecl& definition) const {
  const auto [entry, is_new] = calls_.try_emplace(&definition);
  if (!is_new) return entry->second;
  std::vector<const clang::Stmt*> pending{definition.getBody()};
  while (!pending.empty()) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr) continue;
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) entry->second.push_back(resolve(*call));
    if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) pending.push_back(block->getBody());
    const auto first_child = static_cast<std::ptrdiff_t>(pending.size());
    for (const clang::Stmt* child : statement->children()) pending.push_back(child);
    std::reverse(pending.begin() + first_child, pending.end());
  }
  return entry->second;
}

std::vector<const clang::FunctionDecl*> CallGraph::reached_from(const clang::FunctionDecl& definition) const {
  std::vector<const clang::FunctionDecl*> reached{&definition};
  std::set<const clang::FunctionDecl*> seen{&definition};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Call& call : calls_in(*reached[next])) {
      if (call.definition != nullptr && seen.insert(call.definition).second) reached.push_back(call.definition);
    }
  }
  return reached;
}

}  // namespace clslice
