// Which function calls which, across the units of a link.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class CallExpr;
class FunctionDecl;
}  // namespace clang

namespace clslice {

struct Call {
  const clang::CallExpr* expression = nullptr;
  const clang::FunctionDecl* callee = nullptr;      ///< As the caller's unit declares it. Null for a block.
  const clang::FunctionDecl* definition = nullptr;  ///< In whichever unit. Null if the program has none.
};

/// Functions are known by their definitions. The units must outlive it.
class CallGraph {
 public:
  explicit CallGraph(const std::vector<clang::ASTContext*>& units);

  /// In the order of the source.
  const std::vector<const clang::FunctionDecl*>& kernels() const { return kernels_; }

  /// The body that a call of `function` runs. Null for a built-in, and for a function that no unit defines.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl& function) const;

  /// For an inline definition, the external one of another unit, which the driver may call in its place. Often null.
  const clang::FunctionDecl* rival_of(const clang::FunctionDecl& definition) const;

  /// Definitions with an assembler name or a mangled name. They may replace a built-in, so any call may lead to them.
  const std::vector<const clang::FunctionDecl*>& disguised() const { return disguised_; }

  /// Every call that is written in a definition, also in code that never runs.
  const std::vector<Call>& calls_in(const clang::FunctionDecl& definition) const;

  Call resolve(const clang::CallExpr& expression) const;

  /// The definition itself, and then every definition that it calls, directly or indirectly.
  std::vector<const clang::FunctionDecl*> reached_from(const clang::FunctionDecl& definition) const;

 private:
  std::vector<const clang::FunctionDecl*> kernels_;
  std::vector<const clang::FunctionDecl*> disguised_;
  std::map<std::string, const clang::FunctionDecl*> exported_;  ///< By the name that the linker knows.
  mutable std::map<const clang::FunctionDecl*, const clang::FunctionDecl*> definitions_;
  mutable std::map<const clang::FunctionDecl*, std::vector<Call>> calls_;
};

}  // namespace clslice
