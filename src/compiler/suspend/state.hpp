#pragma once

#include <deque>
#include <vector>

#include "compiler/suspend/pointer_targets.hpp"
#include "compiler/suspend/type_names.hpp"

namespace clslice::suspend {

/// Everything that a pointer in the rewritten kernel can point into.
struct Memory {
  const clang::FunctionDecl& kernel;
  const std::deque<Variable>& variables;
  const std::vector<const clang::VarDecl*>& constants;  ///< Of the program's scope.
  bool may_use_padding;                                 ///< As Plan says.
};

/// The name of a kernel's argument in the rewritten kernel.
std::string argument_name(unsigned index);

/// The code that saves a work-item's variables and loads them again. Each is one line.
struct State {
  std::string save;
  std::string load;
};

/// Where a work-item's variables lie in its group's slot. Items may wait at different stops, and so save different
/// variables. Each type therefore has its own columns, in which a given cell always belongs to the same item.
class Columns {
 public:
  /// Ensures that the type has at least `count` columns, and returns the macro for its offset.
  std::string reserve(const std::string& type, std::uint64_t cell_bytes, std::uint64_t count);

  std::uint64_t item_bytes() const;

  /// Of those macros, and of CLSLICE_ITEM_BYTES.
  std::string definitions() const;

 private:
  struct Run {
    std::size_t number = 0;
    std::uint64_t count = 0;
  };

  // By the size of a cell and then its type. The largest come first, so that all are aligned.
  std::map<std::pair<std::uint64_t, std::string>, Run, std::greater<>> runs_;
};

/// For the variables that must be saved at any of `stops`. Throws Refusal.
State state_at(const std::vector<Tick>& stops, const Memory& memory, const TypeNames& types, Columns& columns);

}  // namespace clslice::suspend
