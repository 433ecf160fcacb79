// What a piece of code does with its variables.
#pragma once

#include <map>
#include <set>

#include "compiler/analysis/syntax.hpp"
#include "compiler/suspend/type_traits.hpp"

namespace clslice::suspend {

/// Calls `visit` for the statement and each one inside it, but not for the operand of a sizeof.
void walk(const clang::Stmt* statement, llvm::function_ref<void(const clang::Stmt&)> visit);

struct Usage {
  void add(const clang::Stmt* code);

  bool may_change(const clang::VarDecl& variable) const {
    return writes.count(&variable) != 0 || escapes(variable) || variable.getType().isVolatileQualified();
  }
  bool escapes(const clang::VarDecl& variable) const { return addressed.count(&variable) != 0; }

  /// How many places write to each variable or to a part of it, not counting its initialiser.
  std::map<const clang::VarDecl*, unsigned> writes;

  /// Those that a pointer may lead to.
  std::set<const clang::VarDecl*> addressed;

  /// What each pointer variable is initialised with or assigned.
  std::multimap<const clang::VarDecl*, const clang::Expr*> pointer_values;

  std::vector<const clang::Expr*> returned;
  std::vector<const clang::GotoStmt*> gotos;
};

/// The lvalue that a statement assigns, increments or decrements.
const clang::Expr* written_by(const clang::Stmt& statement);

/// Whether it calls a built-in function that has no effect and reads no memory.
bool is_pure(const clang::CallExpr& call);

/// The lvalue that `expression` itself reads, if there is one.
const clang::Expr* loaded_by(const clang::Expr& expression);

/// The struct or union that an argument copies, if it does. Clang makes that copy after evaluating all the arguments.
const clang::Expr* record_passed_by(const clang::Expr& argument);

/// Whether the code, with the functions that it calls, surely writes no buffer and waits for no other item's write.
bool leaves_buffers_alone(const clang::Stmt* code);

/// Whether an expression has one value wherever it is evaluated, and can be evaluated where the program would not have:
/// it has no effect, cannot trap, and reads only the variables that `is_fixed` accepts.
/// With `may_read_buffers` it may also read a buffer, and so must be evaluated only where the program would have.
bool is_invariant(const clang::Stmt* expression, const clang::ASTContext& unit,
                  llvm::function_ref<bool(const clang::VarDecl&)> is_fixed, bool may_read_buffers = false);

}  // namespace clslice::suspend
