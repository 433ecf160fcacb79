// What a piece of code may read, change and jump to, from its syntax alone.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/MapVector.h>

#include <set>
#include <unordered_map>

#include "compiler/analysis/builtins.hpp"
#include "compiler/analysis/values.hpp"

namespace clslice {

struct Effects {
  /// For each variable, how many places set it or a part of it. The order is the source's, so that formulas do not
  /// depend on addresses.
  llvm::MapVector<const clang::VarDecl*, unsigned> writes;
  std::set<const clang::VarDecl*> reads;
  std::set<const clang::VarDecl*> escapes;  ///< Variables that are used in any other way, such as by their address.

  /// These three include the functions that it calls.
  Sources sources;
  bool may_repeat = false;  ///< It has a loop, or something else whose amount of work is not a constant.
  double size = 0;          ///< In nodes of the tree.

  bool has_continue = false;  ///< It has a `continue` that belongs to an enclosing loop.
};

struct FunctionShape {
  /// A number for each variable that only assignments to its name can change. It is empty if there is a wild jump.
  std::unordered_map<const clang::VarDecl*, std::size_t> slots;
  std::vector<const clang::VarDecl*> variables;  ///< By slot.

  /// A jump that goes backwards or into another statement, or that leaves an expression.
  const clang::Stmt* wild_jump = nullptr;
};

/// Remembers its answers.
class EffectFinder {
 public:
  explicit EffectFinder(const CallGraph& graph) : graph_(graph) {}

  const Effects& of(const clang::Stmt& statement);

  /// For a call that is part of a recursion, it assumes the worst.
  const Effects& of_call(const clang::FunctionDecl& definition);

  const FunctionShape& shape_of(const clang::FunctionDecl& definition);

  struct Callee {
    std::string name;
    Builtin builtin;
    std::optional<WorkItemFunction> work_item;
    Sources sources;  ///< What its result depends on, other than its arguments.
  };

  /// For a function without a body.
  const Callee& builtin(const clang::FunctionDecl& callee);

 private:
  void scan(const clang::Stmt* statement, Effects& effects, bool is_in_loop);
  void scan_access(const clang::Expr& lvalue, Effects& effects, bool is_written);
  void scan_call(const clang::CallExpr& expression, Effects& effects);

  const CallGraph& graph_;
  std::unordered_map<const clang::Stmt*, Effects> effects_;
  std::unordered_map<const clang::FunctionDecl*, FunctionShape> shapes_;
  std::unordered_map<const clang::FunctionDecl*, Callee> builtins_;
  std::set<const clang::FunctionDecl*> active_;
};

/// The statement after any labels and cases that it begins with.
const clang::Stmt* without_labels(const clang::Stmt* statement);

/// What reading an object of this type through a pointer depends on, other than the pointer.
Sources sources_behind_pointer(clang::QualType type);

/// Whether it is a number or an array of numbers, at program scope, that cannot change.
bool is_program_constant(const clang::VarDecl& variable);

/// Whether it is `do { ... } while (0)`, which repeats nothing.
bool is_single_pass(const clang::Stmt& statement);

}  // namespace clslice
