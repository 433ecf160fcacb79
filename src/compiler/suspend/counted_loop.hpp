#pragma once

#include "compiler/suspend/usage.hpp"

namespace clslice::suspend {

/// A loop whose test begins by comparing an integer counter with a bound, and whose step adds a stride to the counter.
/// Nothing else in the loop changes any of the three, so the remaining trips can be computed at any time.
struct CountedLoop {
  const clang::VarDecl* counter = nullptr;
  const clang::BinaryOperator* comparison = nullptr;
  const clang::Expr* counter_side = nullptr;  ///< Of the comparison, and so of the same type as the bound.
  const clang::Expr* bound = nullptr;
  const clang::Expr* stride = nullptr;  ///< Null for ++ and --.
  bool is_ascending = true;
  bool includes_bound = false;
  bool bound_reads_buffer = false;              ///< As in a sparse row's `i < starts[row + 1]`.
  std::vector<const clang::Expr*> other_tests;  ///< Those that follow the comparison, joined by &&.
};

/// `function` is the usage of the whole function that holds the loop.
std::optional<CountedLoop> counted_loop_of(const Loop& loop, const Usage& function, const clang::ASTContext& unit);

/// The most trips, if constants decide them.
std::optional<double> constant_trips(const Loop& loop, const Usage& function, const clang::ASTContext& unit);

}  // namespace clslice::suspend
