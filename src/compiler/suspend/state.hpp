#pragma once

#include <deque>
#include <vector>

#include "compiler/suspend/pointer_targets.hpp"
#include "compiler/suspend/type_names.hpp"

namespace clslice::suspend {

/// All that a pointer in the rewritten kernel can lead into.
struct Memory {
  const clang::FunctionDecl& kernel;
  const std::deque<Variable>& variables;
  const std::vector<const clang::VarDecl*>& constants;  ///< Of the program's scope.
};

bool holds_pointer(clang::QualType type);

/// The name of a kernel's argument in the rewritten kernel.
std::string argument_name(unsigned index);

/// The code that saves a work-item's variables and loads them again. Each is one line.
struct State {
  std::string save;
  std::string load;
  std::uint64_t item_bytes = 0;
};

/// For the variables that must be saved at any of `stops`. Throws Refusal.
State state_at(const std::vector<Tick>& stops, const Memory& memory, const TypeNames& types);

}  // namespace clslice::suspend
