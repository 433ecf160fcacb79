#pragma once

#include "compiler/suspend/instance.hpp"

namespace clslice::suspend {

/// The objects that a pointer may point into. This includes every value that the pointer is given, anywhere in the
/// kernel.
struct Targets {
  std::set<unsigned> arguments;  ///< The indexes of the kernel's pointer arguments.
  std::set<const Variable*> variables;
  std::set<const clang::VarDecl*> constants;  ///< Variables of the program's scope.
  bool may_be_null = false;
  bool is_unknown = false;  ///< It has been in memory, or came from a function that was not inlined.
};

/// Call it once all of the kernel has been rewritten.
Targets targets_of(const Variable& pointer);

}  // namespace clslice::suspend
