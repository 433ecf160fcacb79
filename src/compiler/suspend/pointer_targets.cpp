#include "compiler/suspend/pointer_targets.hpp"

namespace clslice::suspend {
namespace {

class TargetSearch {
 public:
  Targets targets;

  void add_values_of(const clang::VarDecl& pointer, const Instance& instance) {
    if (!seen_.emplace(&pointer, &instance).second) return;
    targets.is_unknown |= instance.usage.escapes(pointer) || !pointer.hasLocalStorage();
    const auto [first, last] = instance.usage.pointer_values.equal_range(&pointer);
    for (auto value = first; value != last; ++value) add_value(*value->second, instance);
    if (const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&pointer)) {
      const unsigned index = parameter->getFunctionScopeIndex();
      if (instance.call != nullptr) return add_value(*instance.call->getArg(index), *instance.caller);
      targets.arguments.insert(index);
    }
  }

  void add_value(const clang::Expr& written, const Instance& instance) {
    const clang::Expr& value = *written.IgnoreParens();
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&value);
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&value);
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&value)) return add_cast(*cast, instance);
    if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) return add_object(*unary->getSubExpr(), instance);
    if (unary != nullptr && unary->isIncrementDecrementOp()) return add_content(*unary->getSubExpr(), instance);
    if (binary != nullptr && binary->isCompoundAssignmentOp()) return add_content(*binary->getLHS(), instance);
    if (binary != nullptr) {
      const bool is_left = binary->isAdditiveOp() && binary->getLHS()->getType()->isPointerType();
      return add_value(is_left ? *binary->getLHS() : *binary->getRHS(), instance);
    }
    if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&value)) {
      add_value(*choice->getTrueExpr(), instance);
      return add_value(*choice->getFalseExpr(), instance);
    }
    const auto callee = instance.callees.find(llvm::dyn_cast<clang::CallExpr>(&value));
    if (callee == instance.callees.end()) return give_up();
    for (const clang::Expr* returned : callee->second->usage.returned) add_value(*returned, *callee->second);
  }

 private:
  void give_up() { targets.is_unknown = true; }

  void add_cast(const clang::CastExpr& cast, const Instance& instance) {
    const clang::Expr& operand = *cast.getSubExpr();
    if (cast.getCastKind() == clang::CK_LValueToRValue) return add_content(operand, instance);
    if (cast.getCastKind() == clang::CK_ArrayToPointerDecay) return add_object(operand, instance);
    if (cast.getCastKind() == clang::CK_NullToPointer) {
      targets.may_be_null = true;
    } else if (operand.getType()->isPointerType()) {
      add_value(operand, instance);
    } else {
      give_up();
    }
  }

  /// The pointer that is stored in `lvalue`.
  void add_content(const clang::Expr& lvalue, const Instance& instance) {
    if (!llvm::isa<clang::DeclRefExpr>(lvalue.IgnoreParens())) return give_up();
    add_values_of(*variable_of(lvalue), instance);
  }

  /// The object that `written` is, or is a part of.
  void add_object(const clang::Expr& written, const Instance& instance) {
    const clang::Expr& lvalue = *written.IgnoreParens();
    if (const clang::VarDecl* variable = variable_of(lvalue)) {
      if (variable->isFileVarDecl()) targets.constants.insert(variable);
      // A variable that is in scope at no stop is dead by then, unless it is in constant memory.
      const auto found = instance.variables.find(variable);
      if (found != instance.variables.end()) targets.variables.insert(found->second);
      if (found == instance.variables.end() && variable->isLocalVarDecl() && !variable->hasLocalStorage()) give_up();
    } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&lvalue)) {
      member->isArrow() ? add_value(*member->getBase(), instance) : add_object(*member->getBase(), instance);
    } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&lvalue)) {
      add_value(*subscript->getBase(), instance);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&lvalue)) {
      add_value(*unary->getSubExpr(), instance);
    } else {
      give_up();
    }
  }

  std::set<std::pair<const clang::VarDecl*, const Instance*>> seen_;
};

}  // namespace

Targets targets_of(const Variable& pointer) {
  TargetSearch search;
  if (pointer.declaration != nullptr) {
    search.add_values_of(*pointer.declaration, *pointer.instance);
  } else {
    search.add_value(*pointer.value, *pointer.instance);
  }
  return search.targets;
}

}  // namespace clslice::suspend
