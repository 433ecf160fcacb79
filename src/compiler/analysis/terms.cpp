#include "compiler/analysis/terms.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>

namespace clslice {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

using Span = std::pair<double, double>;

/// For an operation that is monotonic in each operand.
Span span_of_corners(Terms::Kind kind, const Span& left, const Span& right) {
  Span span{endless, -endless};
  for (const double a : {left.first, left.second}) {
    for (const double b : {right.first, right.second}) {
      const double corner = apply(kind, a, b);
      if (std::isnan(corner)) return {-endless, endless};
      span = {std::min(span.first, corner), std::max(span.second, corner)};
    }
  }
  return span;
}

Span span_of(Terms::Kind kind, const Span& left, const Span& right) {
  using Kind = Terms::Kind;
  switch (kind) {
    case Kind::add:
      return {left.first + right.first, left.second + right.second};
    case Kind::subtract:
      return {left.first - right.second, left.second - right.first};
    case Kind::divide:
    case Kind::divide_up:
      return span_of_corners(kind, left, {std::max(right.first, 1.0), std::max(right.second, 1.0)});
    case Kind::shift:
      return span_of_corners(kind, left, {std::clamp(right.first, 0.0, 63.0), std::clamp(right.second, 0.0, 63.0)});
    case Kind::digits:
      return {0, std::log2(std::max(left.second, 1.0)) + 1};
    case Kind::provided:  // Its range is known only if the demand is met, and it must not be simplified away.
      return {-endless, endless};
    case Kind::when:
      return {std::min(left.first, 0.0), std::max(left.second, 0.0)};
    default:
      return span_of_corners(kind, left, right);
  }
}

}  // namespace

Term under(Term term, const Term& other) {
  if (other.demands.empty()) return term;
  std::vector<int> both;
  std::set_union(term.demands.begin(), term.demands.end(), other.demands.begin(), other.demands.end(),
                 std::back_inserter(both));
  return {term.step, std::move(both)};
}

int Terms::add(const Entry& entry) {
  const Formula::Step& step = entry.step;
  const auto [place, is_new] = indexes_.try_emplace(
      {step.kind, entry.left, entry.right, step.left, step.right, step.value}, static_cast<int>(steps_.size()));
  if (is_new) steps_.push_back(entry);
  return place->second;
}

Term Terms::constant(double value) {
  return {add({{Kind::constant, 0, 0, static_cast<std::int64_t>(value)}, 0, 0, value, value, 0}), {}};
}

Term Terms::input(const Formula::Step& step, double least, double most) {
  const bool is_argument = step.kind == Kind::signed_argument || step.kind == Kind::unsigned_argument;
  return {add({step, 0, 0, least, most, is_argument ? argument_bit(step.left) : 0}), {}};
}

std::optional<int> Terms::simplified(Kind kind, int left, int right) {
  const Entry a = steps_[left];
  const Entry b = steps_[right];
  if (a.step.kind == Kind::constant && b.step.kind == Kind::constant) {
    const double result = apply(kind, a.least, b.least);
    if (std::abs(result) <= static_cast<double>(Formula::most_exact)) return constant(result).step;
  }
  switch (kind) {
    case Kind::add:
      if (is(left, 0)) return right;
      if (is(right, 0)) return left;
      break;
    case Kind::subtract:
      if (is(right, 0)) return left;
      break;
    case Kind::multiply:
      if (is(left, 1) || is(right, 0)) return right;
      if (is(right, 1) || is(left, 0)) return left;
      break;
    case Kind::divide:
    case Kind::divide_up:
      if (is(right, 1)) return left;
      break;
    case Kind::minimum:
      if (left == right || a.most <= b.least) return left;
      if (b.most <= a.least) return right;
      break;
    case Kind::maximum:
      if (left == right || a.least >= b.most) return left;
      if (b.least >= a.most) return right;
      break;
    case Kind::less:
      if (a.most < b.least || a.least >= b.most) return constant(a.most < b.least ? 1 : 0).step;
      break;
    case Kind::when:
      if (is(left, 0) || b.least > 0) return left;
      if (is(right, 0)) return right;
      break;
    default:
      break;
  }
  return std::nullopt;
}

int Terms::combine(Kind kind, int left, int right) {
  if (const auto step = simplified(kind, left, right)) return *step;
  const Entry& a = steps_[left];
  const Entry& b = steps_[right];
  const Span span = span_of(kind, {a.least, a.most}, {b.least, b.most});
  const ArgumentSet arguments = kind == Kind::provided ? a.arguments : a.arguments | b.arguments;
  return add({{kind}, left, right, span.first, span.second, arguments});
}

Term Terms::make(Kind kind, const Term& left, const Term& right) {
  Term result = under({combine(kind, left.step, right.step), left.demands}, right);
  // Simplification may drop this step, so its requirement on its operand is recorded separately, as a demand.
  if (kind == Kind::divide || kind == Kind::divide_up) return under(result, demand_order(constant(1), right));
  if (kind == Kind::digits) return under(result, demand_order(constant(2), right));
  return result;
}

Term Terms::demand_order(const Term& low, const Term& high) {
  Term zero = under({0, low.demands}, high);
  if (low.step == high.step || most(low) <= least(high)) return zero;
  return under(zero, {0, {combine(Kind::subtract, high.step, low.step)}});
}

Term Terms::sealed(const Term& term) {
  int step = term.step;
  for (const int demand : term.demands) step = combine(Kind::provided, step, demand);
  return {step, {}};
}

bool Terms::is_hopeless(const Term& term) const {
  return std::any_of(term.demands.begin(), term.demands.end(), [&](int demand) { return steps_[demand].most < 0; });
}

std::optional<Formula> Terms::formula(const Term& term) {
  // Each step comes after its operands, so the order of the indexes is an order of evaluation.
  std::set<int> used;
  for (std::vector<int> pending{sealed(term).step}; !pending.empty();) {
    const int index = pending.back();
    pending.pop_back();
    if (!used.insert(index).second) continue;
    if (used.size() > Formula::most_steps) return std::nullopt;
    if (steps_[index].step.has_operands()) pending.insert(pending.end(), {steps_[index].left, steps_[index].right});
  }
  Formula formula;
  std::map<int, std::uint16_t> positions;
  for (const int index : used) {
    Formula::Step step = steps_[index].step;
    if (step.has_operands()) {
      step.left = positions.at(steps_[index].left);
      step.right = positions.at(steps_[index].right);
    }
    positions[index] = static_cast<std::uint16_t>(formula.steps.size());
    formula.steps.push_back(step);
  }
  return formula;
}

}  // namespace clslice
