// Moves calls that contain stops out of their expressions, keeping the order in which Clang evaluates the operands.

#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/rewriter.hpp"

namespace clslice::suspend {
namespace {

std::vector<const clang::Expr*> operands_of(const clang::Expr& expression) {
  std::vector<const clang::Expr*> operands;
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(expression)) return operands;
  for (const clang::Stmt* child : expression.children()) {
    if (const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child)) operands.push_back(operand);
  }
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
  if (binary != nullptr && binary->isAssignmentOp() && !binary->getType()->isRecordType())
    std::swap(operands.front(), operands.back());
  return operands;
}

/// Whether it does more than combine the values of its operands.
bool acts_itself(const clang::Expr& expression) {
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression))
    return binary->isAssignmentOp() || binary->isLogicalOp() || binary->isCommaOp();
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) return unary->isIncrementDecrementOp();
  return llvm::isa<clang::CallExpr, clang::AbstractConditionalOperator, clang::StmtExpr, clang::AtomicExpr,
                   clang::ChooseExpr, clang::GenericSelectionExpr>(expression);
}

}  // namespace

void Rewriter::write_expression(const clang::Expr* expression) {
  if (expression == nullptr) return;
  redirect_jumps(expression, true, true);
  lift(*expression);
  if (!instance_->is_replaced(instance_->text.span_of(*expression))) block().add(render(*expression) + ";");
}

// Writes the statements that must come first. What remains of the expression then contains no stop.
void Rewriter::lift(const clang::Expr& expression) {
  if (!plan_.stops(&expression)) return;
  if (llvm::isa<clang::StmtExpr, clang::BinaryConditionalOperator, clang::ChooseExpr, clang::GenericSelectionExpr,
                clang::DesignatedInitUpdateExpr>(expression)) {
    throw Refusal("a long loop or a barrier inside an expression that is not standard C", expression.getBeginLoc());
  }
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression);
  const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&expression);
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
  // With vectors, ?:, && and || evaluate all of their operands.
  if (call != nullptr && plan_.is_barrier(*call)) {
    if (call->getArg(0)->HasSideEffects(unit_))
      throw Refusal("a barrier whose flags have an effect", call->getBeginLoc());
    add_stopping(new_stop("CLSLICE_BARRIER", call->getBeginLoc()));
    replace(expression, nullptr);
  } else if (call != nullptr && plan_.stops(*call->getDirectCallee())) {
    inline_call(*call);
  } else if (choice != nullptr && !choice->getCond()->getType()->isVectorType() &&
             (plan_.stops(choice->getTrueExpr()) || plan_.stops(choice->getFalseExpr()))) {
    lift_choice(*choice);
  } else if (binary != nullptr && binary->isLogicalOp() && !binary->getType()->isVectorType() &&
             plan_.stops(binary->getRHS())) {
    lift_logical(*binary);
  } else if (binary != nullptr && binary->isCommaOp() && plan_.stops(binary->getRHS())) {
    write_expression(binary->getLHS());
    replace(*binary->getLHS(), nullptr);
    lift(*binary->getRHS());
  } else {
    lift_operands(expression);
  }
}

void Rewriter::lift_operands(const clang::Expr& expression) {
  std::vector<const clang::Expr*> operands = operands_of(expression);
  while (!plan_.stops(operands.back())) operands.pop_back();
  Usage whole;
  whole.add(&expression);
  for (const clang::Expr* operand : operands) {
    lift(*operand);
    const clang::Expr* record = llvm::isa<clang::CallExpr>(expression) ? record_passed_by(*operand) : nullptr;
    if (operand != operands.back()) settle(record != nullptr ? *record : *operand, whole);
  }
}

void Rewriter::lift_choice(const clang::ConditionalOperator& choice) {
  Variable* result = choice.getType()->isVoidType() ? nullptr : &new_temporary(choice);
  const auto write_branch = [&](const clang::Expr& value) {
    if (result == nullptr) return write_expression(&value);
    lift(value);
    block().add(fmt::format("{} = ({});", result->name, render(value)));
  };
  write_branches(
      *choice.getCond(), [&] { write_branch(*choice.getTrueExpr()); }, [&] { write_branch(*choice.getFalseExpr()); });
  replace(choice, result);
}

void Rewriter::lift_logical(const clang::BinaryOperator& operation) {
  Variable& result = new_temporary(operation);
  const bool is_and = operation.getOpcode() == clang::BO_LAnd;
  const auto write_branch = [&](bool left) {
    if (left == is_and) lift(*operation.getRHS());
    block().add(left == is_and ? fmt::format("{} = (bool)({});", result.name, render(*operation.getRHS()))
                               : fmt::format("{} = {:d};", result.name, left));
  };
  write_branches(
      *operation.getLHS(), [&] { write_branch(true); }, [&] { write_branch(false); });
  replace(operation, &result);
}

// An operand that is evaluated before a call must not see the call's effects. Only its loads and side effects are moved
// ahead. Its arithmetic stays in the original expression, within which a driver may fuse a multiply and an add.
void Rewriter::settle(const clang::Expr& expression, const Usage& whole) {
  if (is_fixed(expression)) return;
  const clang::Expr* lvalue = loaded_by(expression);
  const clang::VarDecl* variable = lvalue != nullptr ? variable_of(*lvalue) : nullptr;
  const bool is_out_of_reach = variable != nullptr && !instance_->usage.escapes(*variable) &&
                               whole.writes.count(variable) == 0 && !is_in_local_memory(lvalue->getType());
  if (!acts_itself(expression) && (lvalue == nullptr || is_out_of_reach)) {
    for (const clang::Expr* operand : operands_of(expression)) settle(*operand, whole);
  } else if (!instance_->is_replaced(instance_->text.span_of(expression))) {
    if (expression.getType()->isVoidType()) throw Refusal("a void operand", expression.getBeginLoc());
    Variable& temporary = new_temporary(expression);
    block().add(fmt::format("{} = ({});", temporary.name, render(expression)));
    replace(expression, &temporary);
  }
}

// No stop lies between a temporary's assignments and this point, so it is needed only from here on.
void Rewriter::replace(const clang::Expr& expression, Variable* temporary) {
  const Span span = instance_->text.span_of(expression);
  if (temporary == nullptr) return instance_->replace(span, "((void)0)");
  use(*temporary);
  instance_->replace(span, temporary->name, temporary);
}

}  // namespace clslice::suspend
