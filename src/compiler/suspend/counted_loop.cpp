#include "compiler/suspend/counted_loop.hpp"

#include <cmath>

namespace clslice::suspend {
namespace {

/// The operands of a chain of one operator, from left to right.
void split_chain(const clang::Expr& chain, clang::BinaryOperatorKind joint, std::vector<const clang::Expr*>& parts) {
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(chain.IgnoreParens());
  if (binary == nullptr || binary->getOpcode() != joint) return parts.push_back(&chain);
  split_chain(*binary->getLHS(), joint, parts);
  split_chain(*binary->getRHS(), joint, parts);
}

bool is_plain_integer(clang::QualType type) {
  return type->isBuiltinType() && type->isIntegerType() && !type->isBooleanType();
}

const clang::VarDecl* named_by(const clang::Expr& expression) {
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(expression.IgnoreParenImpCasts());
  return reference != nullptr ? llvm::dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
}

/// The counter, the direction and the stride.
std::optional<CountedLoop> step_of(const clang::Expr& step) {
  CountedLoop loop;
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(step.IgnoreParens())) {
    if (unary->isIncrementDecrementOp()) loop.counter = named_by(*unary->getSubExpr());
    loop.is_ascending = unary->isIncrementOp();
  } else if (const auto* binary = llvm::dyn_cast<clang::CompoundAssignOperator>(step.IgnoreParens())) {
    loop.is_ascending = binary->getOpcode() == clang::BO_AddAssign;
    loop.stride = binary->getRHS();
    if ((loop.is_ascending || binary->getOpcode() == clang::BO_SubAssign) && is_plain_integer(loop.stride->getType()))
      loop.counter = named_by(*binary->getLHS());
  }
  return loop.counter != nullptr && is_plain_integer(loop.counter->getType()) ? std::optional(loop) : std::nullopt;
}

bool take_comparison(const clang::Expr& test, CountedLoop& loop) {
  loop.comparison = llvm::dyn_cast<clang::BinaryOperator>(test.IgnoreParenImpCasts());
  if (loop.comparison == nullptr || !loop.comparison->isComparisonOp()) return false;
  clang::BinaryOperatorKind relation = loop.comparison->getOpcode();
  loop.counter_side = loop.comparison->getLHS();
  loop.bound = loop.comparison->getRHS();
  if (named_by(*loop.bound) == loop.counter) {
    std::swap(loop.counter_side, loop.bound);
    relation = clang::BinaryOperator::reverseComparisonOp(relation);
  }
  if (named_by(*loop.counter_side) != loop.counter || !is_plain_integer(loop.bound->getType())) return false;
  loop.includes_bound = relation == (loop.is_ascending ? clang::BO_LE : clang::BO_GE);
  return loop.includes_bound || relation == (loop.is_ascending ? clang::BO_LT : clang::BO_GT) ||
         (relation == clang::BO_NE && loop.stride == nullptr);
}

const clang::Expr* first_value(const clang::Stmt* start, const clang::VarDecl& counter) {
  const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(start);
  if (declarations != nullptr) return llvm::is_contained(declarations->decls(), &counter) ? counter.getInit() : nullptr;
  std::vector<const clang::Expr*> parts;
  if (const auto* expression = llvm::dyn_cast_or_null<clang::Expr>(start))
    split_chain(*expression, clang::BO_Comma, parts);
  for (const clang::Expr* part : parts) {
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(part->IgnoreParens());
    if (assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
        named_by(*assignment->getLHS()) == &counter) {
      return assignment->getRHS();
    }
  }
  return nullptr;
}

}  // namespace

std::optional<CountedLoop> counted_loop_of(const Loop& loop, const Usage& function, const clang::ASTContext& unit) {
  if (loop.test == nullptr || loop.step == nullptr) return std::nullopt;
  Usage inside;
  for (const clang::Stmt* part : loop.repeated_parts()) inside.add(part);
  const auto is_exposed = [&](const clang::VarDecl& variable) {
    return function.escapes(variable) || variable.getType().isVolatileQualified() ||
           is_in_local_memory(variable.getType());
  };
  const auto is_fixed = [&](const clang::VarDecl& variable) {
    return !is_exposed(variable) && !inside.may_change(variable);
  };

  std::vector<const clang::Expr*> tests;
  std::vector<const clang::Expr*> steps;
  split_chain(*loop.test, clang::BO_LAnd, tests);
  split_chain(*loop.step, clang::BO_Comma, steps);
  for (const clang::Expr* step : steps) {
    std::optional<CountedLoop> counted = step_of(*step);
    if (!counted || !take_comparison(*tests.front(), *counted)) continue;
    if (is_exposed(*counted->counter) || inside.writes[counted->counter] != 1) continue;
    if (!is_invariant(counted->stride, unit, is_fixed)) continue;
    counted->bound_reads_buffer = !is_invariant(counted->bound, unit, is_fixed);
    if (counted->bound_reads_buffer && !(is_invariant(counted->bound, unit, is_fixed, true) &&
                                         llvm::all_of(loop.repeated_parts(), leaves_buffers_alone)))
      continue;
    counted->other_tests.assign(tests.begin() + 1, tests.end());
    return counted;
  }
  return std::nullopt;
}

std::optional<double> constant_trips(const Loop& loop, const Usage& function, const clang::ASTContext& unit) {
  if (is_constant_false(loop.test, unit)) return 1;
  const std::optional<CountedLoop> counted = counted_loop_of(loop, function, unit);
  if (!counted) return std::nullopt;
  const auto value_of = [&](const clang::Expr* expression) -> std::optional<double> {
    const auto value = expression != nullptr ? constant_of(*expression, unit) : std::nullopt;
    return value ? std::optional(value->roundToDouble(value->isSigned())) : std::nullopt;
  };
  const auto first = value_of(first_value(loop.start, *counted->counter));
  const auto bound = value_of(counted->bound);
  const auto stride = counted->stride != nullptr ? value_of(counted->stride) : 1;
  if (!first || !bound || !stride || *stride <= 0) return std::nullopt;

  const double direction = counted->is_ascending ? 1 : -1;
  const double distance = (*bound - *first) * direction + (counted->includes_bound ? 1 : 0);
  const double trips = std::ceil(distance / *stride);
  // A counter that wraps around, in its own type or in the comparison's, may never end the loop.
  const clang::QualType type = counted->counter->getType();
  const double last = *first + direction * trips * *stride;
  const bool may_be_negative = type->isSignedIntegerType() && counted->bound->getType()->isSignedIntegerType();
  const double limit = std::exp2(unit.getIntWidth(type) - (type->isSignedIntegerType() ? 1 : 0));
  const bool wraps = last >= limit || std::min(*first, last) < (may_be_negative ? -limit : 0);
  return distance < 0 || wraps ? std::nullopt : std::optional(trips);
}

}  // namespace clslice::suspend
