#include "compiler/suspend/usage.hpp"

#include "compiler/analysis/builtins.hpp"

namespace clslice::suspend {
namespace {

const clang::Expr* addressed_by(const clang::Stmt& statement) {
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement))
    return cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr() : nullptr;
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement);
  return unary != nullptr && unary->getOpcode() == clang::UO_AddrOf ? unary->getSubExpr() : nullptr;
}

bool may_trap(const clang::BinaryOperator& operation, const clang::ASTContext& unit) {
  if (operation.getOpcode() != clang::BO_Div && operation.getOpcode() != clang::BO_Rem) return false;
  if (operation.getType()->hasFloatingRepresentation()) return false;
  const auto divisor = constant_of(*operation.getRHS(), unit);
  return !divisor || !divisor->isStrictlyPositive();
}

bool has_subscript(const clang::Expr& lvalue) {
  bool has_one = false;
  walk(&lvalue, [&](const clang::Stmt& part) { has_one |= llvm::isa<clang::ArraySubscriptExpr>(part); });
  return has_one;
}

bool is_plain_part_of_buffer(const clang::Expr& lvalue) {
  const clang::LangAS space = lvalue.getType().getAddressSpace();
  return !lvalue.getType().isVolatileQualified() &&
         (space == clang::LangAS::opencl_global || space == clang::LangAS::opencl_constant);
}

/// `callees` are those that have been, or are being, looked into.
bool leaves_buffers_alone(const clang::Stmt* code, std::set<const clang::Stmt*>& callees) {
  bool holds = true;
  walk(code, [&](const clang::Stmt& part) {
    if (const clang::Expr* lvalue = written_by(part)) {
      holds &= variable_of(*lvalue) != nullptr && !variable_of(*lvalue)->isFileVarDecl();
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&part); call != nullptr && !is_pure(*call)) {
      const clang::Stmt* body = call->getDirectCallee() != nullptr ? call->getDirectCallee()->getBody() : nullptr;
      holds &= body != nullptr && (!callees.insert(body).second || leaves_buffers_alone(body, callees));
    } else {
      holds &= !llvm::isa<clang::AtomicExpr, clang::AsmStmt>(part);
    }
  });
  return holds;
}

}  // namespace

bool leaves_buffers_alone(const clang::Stmt* code) {
  std::set<const clang::Stmt*> callees;
  return leaves_buffers_alone(code, callees);
}

void walk(const clang::Stmt* statement, llvm::function_ref<void(const clang::Stmt&)> visit) {
  if (statement == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement)) return;
  visit(*statement);
  for (const clang::Stmt* child : statement->children()) walk(child, visit);
}

void Usage::add(const clang::Stmt* code) {
  std::set<const clang::Stmt*> subscripted;  // An array whose address is only subscripted does not escape.
  const auto note_write = [&](const clang::Expr* lvalue) {
    if (const clang::VarDecl* variable = lvalue != nullptr ? variable_of(*lvalue) : nullptr) ++writes[variable];
  };
  walk(code, [&](const clang::Stmt& statement) {
    note_write(written_by(statement));
    if (const clang::Expr* lvalue = addressed_by(statement); lvalue != nullptr && subscripted.count(&statement) == 0)
      addressed.insert(variable_of(*lvalue));

    if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&statement)) {
      if (subscripted_object(*subscript) != nullptr) subscripted.insert(subscript->getBase()->IgnoreParens());
    } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
      if (binary->getOpcode() == clang::BO_Assign && binary->getType()->isPointerType())
        pointer_values.emplace(variable_of(*binary->getLHS()), binary->getRHS());
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
        if (variable != nullptr && variable->hasInit() && variable->getType()->isPointerType())
          pointer_values.emplace(variable, variable->getInit());
      }
    } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(&statement)) {
      for (const clang::Expr* output : assembly->outputs()) {
        note_write(output);
        pointer_values.emplace(variable_of(*output), output);
      }
    } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&statement)) {
      if (exit->getRetValue() != nullptr) returned.push_back(exit->getRetValue());
    } else if (const auto* jump = llvm::dyn_cast<clang::GotoStmt>(&statement)) {
      gotos.push_back(jump);
    }
  });
}

const clang::Expr* written_by(const clang::Stmt& statement) {
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&statement))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

bool is_pure(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr || callee->hasBody() || callee->isVariadic()) return false;
  const Builtin::Kind kind = builtin_of(*callee).kind;
  const auto is_number = [](const clang::Expr* argument) {
    return argument->getType()->isArithmeticType() || argument->getType()->isVectorType();
  };
  return (kind == Builtin::Kind::plain || kind == Builtin::Kind::work_item) &&
         llvm::all_of(call.arguments(), is_number);
}

const clang::Expr* loaded_by(const clang::Expr& expression) {
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression))
    return cast->getCastKind() == clang::CK_LValueToRValue ? cast->getSubExpr() : nullptr;
  if (expression.isGLValue() ||
      llvm::isa<clang::UnaryOperator, clang::BinaryOperator, clang::UnaryExprOrTypeTraitExpr>(expression))
    return nullptr;
  // Some expressions read an lvalue with no cast in the tree, as as_int(x), v.xx and p->xx do.
  const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(&expression);
  if (lanes != nullptr && lanes->isArrow()) return lanes;
  for (const clang::Stmt* child : expression.children()) {
    const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child);
    if (operand != nullptr && operand->isGLValue() && !llvm::isa<clang::StringLiteral>(operand)) return operand;
  }
  return nullptr;
}

const clang::Expr* record_passed_by(const clang::Expr& argument) {
  return argument.getType()->isRecordType() && llvm::isa<clang::CastExpr>(argument) ? loaded_by(argument) : nullptr;
}

bool is_invariant(const clang::Stmt* expression, const clang::ASTContext& unit,
                  llvm::function_ref<bool(const clang::VarDecl&)> is_fixed, bool may_read_buffers) {
  bool holds = true;
  walk(expression, [&](const clang::Stmt& part) {
    const auto* value = llvm::dyn_cast<clang::Expr>(&part);
    if (value == nullptr || written_by(part) != nullptr ||
        llvm::isa<clang::AtomicExpr, clang::ShuffleVectorExpr>(part)) {
      holds = false;
    } else if (const clang::Expr* lvalue = loaded_by(*value)) {
      if (llvm::isa<clang::CompoundLiteralExpr>(lvalue->IgnoreParens())) return;
      if (may_read_buffers && is_plain_part_of_buffer(*lvalue)) return;
      const clang::VarDecl* variable = variable_of(*lvalue);
      holds &= variable != nullptr && !has_subscript(*lvalue) && (variable->isFileVarDecl() || is_fixed(*variable));
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(value)) {
      holds &= is_pure(*call);
    } else if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(value)) {
      holds &= !may_trap(*operation, unit);
    }
  });
  return holds;
}

}  // namespace clslice::suspend
