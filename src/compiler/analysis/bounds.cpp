#include "compiler/analysis/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

/// Each min and max doubles the cases, so a query is abandoned after this many polynomials.
constexpr std::size_t effort_per_question = 2000;

bool is_alternative(const Value& value) {
  return value.op == Value::Op::minimum || value.op == Value::Op::maximum || value.op == Value::Op::choice;
}

std::array<const Value*, 2> alternatives_of(const Value& value) {
  const std::size_t first = value.op == Value::Op::choice ? 1 : 0;
  return {value.operands[first], value.operands[first + 1]};
}

std::optional<Polynomial> substituted(const Polynomial& slope, const Polynomial& rest, const Polynomial& factor) {
  const auto product = slope.times(factor);
  return product ? rest.plus(*product) : std::nullopt;
}

}  // namespace

std::optional<Term> Bounds::Range::point() const {
  if (!low || !high || low->step != high->step) return std::nullopt;
  return under(*low, *high);
}

void Bounds::start_question() { effort_limit_ = effort_ + effort_per_question; }

bool Bounds::spend() { return ++effort_ < effort_limit_; }

std::optional<Term> Bounds::upper(const Value* value) {
  start_question();
  return bound(expanded(value), Side::high);
}

std::optional<Term> Bounds::lower(const Value* value) {
  start_question();
  return bound(expanded(value), Side::low);
}

std::optional<Term> Bounds::exactly(const Value* value) {
  start_question();
  const Polynomial& polynomial = expanded(value);
  if (polynomial.latest() != 0) return std::nullopt;
  return polynomial.term(terms_);
}

const Polynomial& Bounds::expanded(const Value* value) {
  const auto found = expansions_.find(value);
  return found != expansions_.end() ? found->second : expansions_.emplace(value, expand(value)).first->second;
}

Polynomial Bounds::expand(const Value* value) {
  ++effort_;
  if (value->is_plain_constant() && std::abs(static_cast<double>(value->number)) <= IntegerType{}.most()) {
    return Polynomial::of_constant(static_cast<double>(value->number));
  }
  if (value->op == Value::Op::known) return Polynomial::of_term(value->term, terms_);
  if (value->op == Value::Op::between && value->operands[0] == value->operands[1]) {
    Polynomial same = expanded(value->operands[0]);
    same.demands = under(same.demands, value->term);
    return same;
  }
  if (!value->wraps()) {
    if (const auto point = factor_range(value).point()) return Polynomial::of_term(*point, terms_);
  } else if (std::optional<Polynomial> polynomial = congruent(value, value->type.bits)) {
    if (value->type.bits == 0) return *polynomial;
    const Range whole = range(*polynomial);
    if (whole.low && whole.high) {
      const Term fits = under(terms_.demand_order(terms_.constant(value->type.least()), *whole.low),
                              terms_.demand_order(*whole.high, terms_.constant(value->type.most())));
      polynomial->demands = under(polynomial->demands, fits);
      if (!terms_.is_hopeless(fits)) return *polynomial;
    }
  }
  factors_[value->serial] = value;
  return Polynomial::of_factor(value->serial);
}

const std::optional<Polynomial>& Bounds::congruent(const Value* value, unsigned bits) {
  const auto found = congruences_.find({value, bits});
  if (found != congruences_.end()) return found->second;
  return congruences_.emplace(std::pair(value, bits), expand_congruent(value, bits)).first->second;
}

// Sums and products keep their lowest bits when they wrap around. So in `int x = get_global_id(0) - r`, only the final
// int has to hold the true difference, and the intermediate size_t does not.
std::optional<Polynomial> Bounds::expand_congruent(const Value* value, unsigned bits) {
  ++effort_;
  const unsigned own_bits = value->type.bits;
  if (value->is_constant() && bits >= 32 && own_bits >= bits) {
    const std::int64_t nearest = bits == 32 ? static_cast<std::int32_t>(value->number) : value->number;
    if (std::abs(static_cast<double>(nearest)) > IntegerType{}.most()) return std::nullopt;
    return Polynomial::of_constant(static_cast<double>(nearest));
  }
  const bool keeps_bits = own_bits == 0 || (bits != 0 && own_bits >= bits);
  if (!value->wraps() || !keeps_bits) return expanded(value);

  const std::optional<Polynomial>& left = congruent(value->operands[0], bits);
  if (!left || value->op == Value::Op::convert) return left;
  const std::optional<Polynomial>& right = congruent(value->operands[1], bits);
  if (!right) return std::nullopt;
  if (value->op == Value::Op::multiply) return left->times(*right);
  return left->plus(*right, value->op == Value::Op::add ? 1 : -1);
}

std::optional<Term> Bounds::bound(const Polynomial& polynomial, Side side) {
  const Polynomial::Factor latest = polynomial.latest();
  if (latest == 0) return polynomial.term(terms_);
  if (!spend()) return std::nullopt;

  // The polynomial is linear in this factor, so it is largest at one of the two ends of the factor's range.
  const Value* factor = factors_.at(latest);
  const auto [slope, rest] = polynomial.split(latest);
  const Range slopes = range(slope);
  const auto at = [&, &slope = slope, &rest = rest](Side end) { return bound_with(slope, rest, factor, end, side); };
  const auto if_so = [](const std::optional<Term>& term, const Term& reason) {
    return term ? std::optional(under(*term, reason)) : std::nullopt;
  };
  if (slopes.low && terms_.least(*slopes.low) >= 0) return if_so(at(side), *slopes.low);
  if (slopes.high && terms_.most(*slopes.high) <= 0) return if_so(at(opposite(side)), *slopes.high);
  return outer(at(Side::low), at(Side::high), side);
}

std::optional<Term> Bounds::bound_with(const Polynomial& slope, const Polynomial& rest, const Value* factor, Side end,
                                       Side side) {
  if (factor->op == Value::Op::between) {
    const auto result = bound_with(slope, rest, expanded(factor->operands[end == Side::low ? 0 : 1]), side);
    return result ? std::optional(under(*result, factor->term)) : std::nullopt;
  }
  if (is_alternative(*factor)) {
    const auto [first, second] = alternatives_of(*factor);
    const auto a = bound_with(slope, rest, expanded(first), side);
    const auto b = bound_with(slope, rest, expanded(second), side);
    // Either operand of a minimum is an upper bound for it.
    const bool is_either_enough = factor->op == (end == Side::high ? Value::Op::minimum : Value::Op::maximum);
    return is_either_enough ? inner(a, b, side) : outer(a, b, side);
  }
  const std::optional<Term>& term = factor_range(factor).at(end);
  return term ? bound_with(slope, rest, Polynomial::of_term(*term, terms_), side) : std::nullopt;
}

std::optional<Term> Bounds::bound_with(const Polynomial& slope, const Polynomial& rest, const Polynomial& factor,
                                       Side side) {
  const auto whole = substituted(slope, rest, factor);
  return whole ? bound(*whole, side) : std::nullopt;
}

std::optional<Term> Bounds::outer(const std::optional<Term>& a, const std::optional<Term>& b, Side side) {
  if (!a || !b) return std::nullopt;
  return terms_.make(side == Side::high ? Terms::Kind::maximum : Terms::Kind::minimum, *a, *b);
}

std::optional<Term> Bounds::inner(const std::optional<Term>& a, const std::optional<Term>& b, Side side) {
  if (!a || !b) return a ? a : b;
  return outer(a, b, opposite(side));
}

bool Bounds::may_rise(const Value* value) {
  start_question();
  return value->sources.has(Sources::position) && may_rise(expanded(value));
}

bool Bounds::may_rise(const Polynomial& polynomial) {
  if (!spend()) return true;
  for (const auto& [product, coefficient] : polynomial.coefficients) {
    for (const Polynomial::Factor serial : product) {
      const Value* factor = serial > 0 ? factors_.at(serial) : nullptr;
      if (factor == nullptr || !factor->sources.has(Sources::position)) continue;
      if (factor->op == Value::Op::minimum || factor->op == Value::Op::maximum) {
        const auto [slope, rest] = polynomial.split(serial);
        for (const Value* alternative : alternatives_of(*factor)) {
          const auto whole = substituted(slope, rest, expanded(alternative));
          if (!whole || may_rise(*whole)) return true;
        }
        return false;
      }
      if (coefficient > 0 || !never_falls(factor)) return true;
    }
  }
  return false;
}

bool Bounds::never_falls(const Value* value) {
  const bool is_quotient = value->op == Value::Op::divide || value->op == Value::Op::shift_down;
  if (is_quotient && value->operands[1]->sources.has(Sources::position)) return false;
  if (!is_quotient && value->op != Value::Op::between) return false;
  const auto negated = Polynomial{}.plus(expanded(value->operands[0]), -1);
  return negated && !may_rise(*negated);
}

}  // namespace clslice
