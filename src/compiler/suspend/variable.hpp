#pragma once

#include <clang/AST/Expr.h>

#include <limits>
#include <string>

namespace clslice::suspend {

class Instance;

/// A place in the rewritten kernel. Later text has a higher number.
using Tick = unsigned;

/// A variable of the rewritten kernel that is in scope at a stop: one of the program's, or a temporary.
struct Variable {
  static constexpr Tick never = std::numeric_limits<Tick>::max();

  std::string name;
  clang::QualType type;
  clang::SourceLocation place;

  /// Its declaration gives it the same value in every slice, so it is not saved.
  bool is_fixed = false;

  /// It may be used where its name does not appear: through a pointer, or after a jump backwards.
  bool lives_to_scope_end = false;
  bool is_addressed = false;
  bool is_declared_at_top = false;  ///< Of the kernel.

  Tick scope_begin = 0;
  Tick scope_end = never;

  /// This range is extended over the whole of any loop that is inside the variable's scope and uses it.
  Tick first_use = never;
  Tick last_use = 0;

  /// Where its values come from: the declaration that it stands for, or else the expression that it holds.
  const Instance* instance = nullptr;
  const clang::VarDecl* declaration = nullptr;
  const clang::Expr* value = nullptr;

  bool is_in_scope_at(Tick tick) const { return scope_begin < tick && tick < scope_end; }
  bool must_be_saved_at(Tick tick) const {
    return !is_fixed && is_in_scope_at(tick) && first_use < tick && (lives_to_scope_end || tick < last_use);
  }
};

}  // namespace clslice::suspend
