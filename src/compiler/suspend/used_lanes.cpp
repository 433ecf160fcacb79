#include "compiler/suspend/used_lanes.hpp"

namespace clslice::suspend {
namespace {

class LaneSearch {
 public:
  explicit LaneSearch(const clang::VarDecl& vector) : vector_(vector) {}

  Lanes used;

  void visit(const clang::Stmt* code) {
    if (code == nullptr) return;
    if (const auto* swizzle = llvm::dyn_cast<clang::ExtVectorElementExpr>(code);
        swizzle && is_it(*swizzle->getBase())) {
      llvm::SmallVector<std::uint32_t, 4> lanes;
      swizzle->getEncodedElementAccess(lanes);
      for (const std::uint32_t lane : lanes) used.set(lane);
    } else if (const auto* expression = llvm::dyn_cast<clang::Expr>(code); expression && is_it(*expression)) {
      used.set();
    } else if (const auto* valued = llvm::dyn_cast<clang::StmtExpr>(code)) {
      for (const clang::Stmt* child : valued->getSubStmt()->children()) visit(child);
    } else {
      const std::optional<Loop> loop = loop_of(*code);
      for (const clang::Stmt* child : code->children())
        llvm::isa<clang::CompoundStmt>(code) || (loop && child == loop->body) ? visit_statement(child) : visit(child);
    }
  }

 private:
  bool is_it(const clang::Expr& expression) const {
    const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(expression.IgnoreParenLValueCasts());
    return reference != nullptr && reference->getDecl() == &vector_;
  }

  /// Its value is discarded.
  void visit_statement(const clang::Stmt* statement) {
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(statement);
    const bool updates_it = assignment != nullptr && assignment->isAssignmentOp() && is_it(*assignment->getLHS());
    updates_it ? visit_update(*assignment->getRHS()) : visit(statement);
  }

  /// Each lane of `value` goes only to the same lane of the vector.
  void visit_update(const clang::Expr& value) {
    if (is_it(value)) return;
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(value.IgnoreParens());
    const auto* call = llvm::dyn_cast<clang::CallExpr>(value.IgnoreParens());
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (binary != nullptr && (binary->isAdditiveOp() || binary->isMultiplicativeOp())) {
      visit_update(*binary->getLHS());
      visit_update(*binary->getRHS());
    } else if (callee != nullptr && !callee->isDefined() &&
               (callee->getName() == "fma" || callee->getName() == "mad")) {
      for (const clang::Expr* argument : call->arguments()) visit_update(*argument);
    } else {
      visit(&value);
    }
  }

  const clang::VarDecl& vector_;
};

}  // namespace

// Integers are left out, since a division by a lane that had been zeroed could trap.
Lanes used_lanes(const clang::VarDecl& vector) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(vector.getDeclContext());
  if (function == nullptr || !vector.getType()->hasFloatingRepresentation()) return Lanes().set();
  LaneSearch search(vector);
  search.visit(function->getBody());
  return search.used;
}

}  // namespace clslice::suspend
