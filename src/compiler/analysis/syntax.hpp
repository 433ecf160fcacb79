// Small questions about Clang's trees.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "facts/facts.hpp"

namespace clslice {

/// A list keeps only its first findings, since one is enough for each decision.
inline constexpr std::size_t most_findings = 32;

Finding finding_at(std::string what, clang::SourceLocation location, const clang::ASTContext& unit);

/// Adds the finding, unless it is there already or the list is full.
void add_finding(std::vector<Finding>& findings, const Finding& finding);

/// The value of an integer expression that every compiler folds in the same way: one with no call, no floating-point
/// part, and none of the language's macros whose values differ between drivers.
std::optional<llvm::APSInt> constant_of(const clang::Expr& expression, const clang::ASTContext& unit);

bool is_constant_false(const clang::Expr* condition, const clang::ASTContext& unit);

/// The array that `subscript` reads an element of, or the vector. Null if it goes through a pointer.
const clang::Expr* subscripted_object(const clang::ArraySubscriptExpr& subscript);

/// The variable that an lvalue is, or is a part of. Null if it lies behind a pointer.
const clang::VarDecl* variable_of(const clang::Expr& lvalue);

/// The parts of a for, while or do statement. Each but the body may be null.
struct Loop {
  const clang::Stmt* whole = nullptr;
  const clang::Stmt* start = nullptr;
  const clang::Expr* test = nullptr;
  const clang::Expr* step = nullptr;
  const clang::Stmt* body = nullptr;
  bool tests_last = false;

  llvm::SmallVector<const clang::Stmt*, 3> repeated_parts() const {
    llvm::SmallVector<const clang::Stmt*, 3> parts{test, step, body};
    parts.erase(std::remove(parts.begin(), parts.end(), nullptr), parts.end());
    return parts;
  }
};

std::optional<Loop> loop_of(const clang::Stmt& statement);

}  // namespace clslice
