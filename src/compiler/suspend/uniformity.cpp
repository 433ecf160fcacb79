// A value *varies* if it may differ between the items of a group, and code varies if only some of them may run it. The
// set of varying things only grows, so the search is repeated until it adds nothing. It does not distinguish between
// different calls of a function, or different assignments of a variable.

#include "compiler/suspend/uniformity.hpp"

#include "compiler/analysis/builtins.hpp"

namespace clslice::suspend {
namespace {

bool gives_varying_result(const clang::CallExpr& call) {
  const clang::FunctionDecl& builtin = *call.getDirectCallee();
  if (builtin_of(builtin).kind != Builtin::Kind::work_item) return !is_pure(call);
  const auto function = work_item_function(builtin.getNameAsString());
  return function == WorkItemFunction::global_id || function == WorkItemFunction::local_id ||
         function == WorkItemFunction::local_linear_id || function == WorkItemFunction::global_linear_id;
}

class VariationSearch {
 public:
  explicit VariationSearch(const Plan& plan) : plan_(plan) {}

  bool finds_varying_stop(const clang::FunctionDecl& kernel) {
    std::size_t before = 0;
    do {
      before = varying_.size();
      results_.clear();
      result_varies(kernel);
    } while (varying_.size() != before && !has_varying_stop_);
    return has_varying_stop_;
  }

 private:
  struct Place {
    const Usage* usage = nullptr;
    bool varies = false;
    std::vector<const clang::Stmt*> loops_and_switches{};
    bool* has_some_returned = nullptr;
    bool* result_varies = nullptr;

    Place under(bool condition_varies) const {
      Place inner = *this;
      inner.varies |= condition_varies;
      return inner;
    }
    bool is_varying() const { return varies || *has_some_returned; }
  };

  bool result_varies(const clang::FunctionDecl& function) {
    const auto [entry, is_new] = results_.try_emplace(&function, false);
    if (!is_new) return entry->second;
    const Usage& usage = plan_.usage_of(function);
    bool has_some_returned = false;
    visit(function.getBody(), {&usage, !usage.gotos.empty(), {}, &has_some_returned, &entry->second});
    return entry->second;
  }

  /// Returns whether its value varies.
  bool visit(const clang::Stmt* code, const Place& place) {
    if (code == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(code)) return false;
    has_varying_stop_ |= place.is_varying() && plan_.stops(code);
    if (const std::optional<Loop> loop = loop_of(*code)) {
      visit(loop->start, place);
      return visit_breakable(*code, loop->test, loop->repeated_parts(), place);
    }
    if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(code))
      return visit_breakable(*code, choice->getCond(), {choice->getBody()}, place);

    // The first part of these decides whether the others run.
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(code);
    const bool is_branch = llvm::isa<clang::IfStmt, clang::AbstractConditionalOperator>(code) ||
                           (binary != nullptr && binary->isLogicalOp());
    bool varies = false;
    for (const clang::Stmt* child : code->children())
      varies |= value_varies_[child] = visit(child, place.under(is_branch && varies));
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(code)) return visit_value(*expression, varies, place);
    visit_statement(*code, varies, place);
    return false;
  }

  bool visit_breakable(const clang::Stmt& whole, const clang::Expr* test, llvm::ArrayRef<const clang::Stmt*> parts,
                       const Place& place) {
    Place inner = place.under(varying_.count(&whole) != 0);
    has_varying_stop_ |= inner.varies && plan_.is_metered(whole);
    if (visit(test, inner)) varying_.insert(&whole);
    inner.loops_and_switches.push_back(&whole);
    for (const clang::Stmt* part : parts) {
      if (part != test) visit(part, inner);
    }
    return false;
  }

  void visit_statement(const clang::Stmt& statement, bool parts_vary, const Place& place) {
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
        if (variable != nullptr && value_varies_[variable->getInit()]) varying_.insert(variable);
      }
    } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(&statement)) {
      for (const clang::Expr* output : assembly->outputs()) varying_.insert(variable_of(*output));
    } else if (llvm::isa<clang::ReturnStmt>(statement)) {
      *place.result_varies |= parts_vary || place.is_varying();
      if (!place.is_varying()) return;
      *place.has_some_returned = true;
      varying_.insert(place.loops_and_switches.begin(), place.loops_and_switches.end());
    } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt>(statement) && place.is_varying()) {
      for (const clang::Stmt* left : llvm::reverse(place.loops_and_switches)) {
        varying_.insert(left);
        if (llvm::isa<clang::BreakStmt>(statement) || loop_of(*left)) break;
      }
    }
  }

  bool visit_value(const clang::Expr& expression, bool operands_vary, const Place& place) {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression)) return visit_call(*call, operands_vary);
    if (llvm::isa<clang::StmtExpr, clang::AtomicExpr>(expression)) return true;
    const clang::Expr* written = written_by(expression);
    const clang::Expr* lvalue = written != nullptr ? written : loaded_by(expression);
    if (lvalue == nullptr || llvm::isa<clang::CompoundLiteralExpr>(lvalue->IgnoreParens())) return operands_vary;

    const clang::VarDecl* variable = variable_of(*lvalue);
    if (written != nullptr && (operands_vary || place.is_varying())) varying_.insert(variable);
    const clang::LangAS space = lvalue->getType().getAddressSpace();
    if (space == clang::LangAS::opencl_constant) return operands_vary;
    // Another item may write to memory at any time.
    return operands_vary || variable == nullptr || space == clang::LangAS::opencl_local ||
           place.usage->escapes(*variable) || varying_.count(variable) != 0;
  }

  bool visit_call(const clang::CallExpr& call, bool operands_vary) {
    const clang::FunctionDecl* definition = call.getDirectCallee()->getDefinition();
    if (definition == nullptr) return operands_vary || gives_varying_result(call);
    for (unsigned index = 0; index < std::min(call.getNumArgs(), definition->getNumParams()); ++index) {
      if (value_varies_[call.getArg(index)]) varying_.insert(definition->getParamDecl(index));
    }
    return result_varies(*definition);
  }

  const Plan& plan_;
  std::set<const void*> varying_;  // Variables, and the loops and switches that items may leave at different times.
  std::map<const clang::FunctionDecl*, bool> results_;  // Of this pass.
  std::map<const clang::Stmt*, bool> value_varies_;
  bool has_varying_stop_ = false;
};

}  // namespace

bool stops_together(const clang::FunctionDecl& kernel, const Plan& plan) {
  return !VariationSearch(plan).finds_varying_stop(kernel);
}

}  // namespace clslice::suspend
