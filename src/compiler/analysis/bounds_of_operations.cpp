// The ranges of the operations that a polynomial cannot express.
#include "compiler/analysis/bounds.hpp"

namespace clslice {

const Bounds::Range& Bounds::factor_range(const Value* value) {
  const auto found = ranges_.find(value);
  if (found != ranges_.end()) return found->second;
  Range result = operation_range(*value);
  for (std::optional<Term>* end : {&result.low, &result.high}) {
    if (*end && terms_.is_hopeless(**end)) end->reset();
  }
  if (!result.low && !value->type.is_signed) result.low = Term{};
  return ranges_.emplace(value, result).first->second;
}

Bounds::Range Bounds::operation_range(const Value& value) {
  using Op = Value::Op;
  using Kind = Terms::Kind;
  if (value.op < Op::divide) return {};
  const Range left = range(expanded(value.operands[0]));
  const Range right = value.operands[1] != nullptr ? range(expanded(value.operands[1])) : Range{};
  switch (value.op) {
    case Op::divide:
    case Op::shift_down:
      return quotient_range(value, left, right);
    case Op::remainder:
      return remainder_range(left, right);
    case Op::mask:
      return mask_range(value, left, right);
    case Op::minimum:
      return {outer(left.low, right.low, Side::low), inner(left.high, right.high, Side::high)};
    case Op::maximum:
      return {inner(left.low, right.low, Side::low), outer(left.high, right.high, Side::high)};
    case Op::power: {
      if (!left.low || !left.high) return {};
      const Term one = under(under(terms_.constant(1), terms_.demand_order({}, *left.low)),
                             terms_.demand_order(*left.high, terms_.make(Kind::subtract, *right.low, 1)));
      return {terms_.make(Kind::shift, one, *left.low), terms_.make(Kind::shift, one, *left.high)};
    }
    case Op::choice: {
      const Range other = range(expanded(value.operands[2]));
      if (!left.point() || !right.point() || !other.point()) return {};
      const Term is_false = terms_.make(Kind::subtract, terms_.constant(1), *left.point());
      const Term chosen = terms_.make(Kind::add, terms_.make(Kind::when, *right.point(), *left.point()),
                                      terms_.make(Kind::when, *other.point(), is_false));
      return {chosen, chosen};
    }
    default:
      return condition_range(value, left, right);
  }
}

Bounds::Range Bounds::quotient_range(const Value& value, const Range& left, const Range& right) {
  if (!right.low) return {};
  const auto divided = [&](const std::optional<Term>& end, const Term& divisor, const Term& demands) {
    return end ? std::optional(under(terms_.make(Terms::Kind::divide, *end, divisor), demands)) : std::nullopt;
  };
  if (right.point() && value.op == Value::Op::divide) {
    return {divided(left.low, *right.point(), {}), divided(left.high, *right.point(), {})};
  }
  // For a negative number, a shift rounds the other way, and a larger divisor gives a larger result.
  if (!left.low) return {};
  const Term signs = under(terms_.demand_order({}, *left.low), terms_.demand_order(terms_.constant(1), *right.low));
  return {right.high ? divided(left.low, *right.high, signs) : signs, divided(left.high, *right.low, signs)};
}

Bounds::Range Bounds::remainder_range(const Range& left, const Range& right) {
  using Kind = Terms::Kind;
  if (left.point() && right.point()) {
    const Term quotient = terms_.make(Kind::divide, *left.point(), *right.point());
    const Term rest = terms_.make(Kind::subtract, *left.point(), terms_.make(Kind::multiply, quotient, *right.point()));
    return {rest, rest};
  }
  if (!right.low || !right.high) return {};
  const Term most =
      under(terms_.make(Kind::subtract, *right.high, 1), terms_.demand_order(terms_.constant(1), *right.low));
  if (left.low && terms_.least(*left.low) >= 0) return {under(under({}, *left.low), most), most};
  return {terms_.make(Kind::subtract, {}, most), most};
}

Bounds::Range Bounds::mask_range(const Value& value, const Range& left, const Range& right) {
  const Value& mask = *value.operands[1];
  const bool keeps_low_bits = mask.is_constant() && right.point() && mask.number > 0 &&
                              mask.number < Formula::most_exact && (mask.number & (mask.number + 1)) == 0;
  if (keeps_low_bits && left.point()) {
    const Term number = under(*left.point(), terms_.demand_order({}, *left.point()));
    const Term modulus = terms_.make(Terms::Kind::add, *right.point(), 1);
    return remainder_range({number, number}, {modulus, modulus});
  }
  for (const Range* operand : {&right, &left}) {
    if (operand->low && operand->high && terms_.least(*operand->low) >= 0) {
      return {under({}, *operand->low), under(*operand->high, *operand->low)};
    }
  }
  return {};
}

Bounds::Range Bounds::condition_range(const Value& value, const Range& left, const Range& right) {
  using Kind = Terms::Kind;
  const Term one = terms_.constant(1);
  const auto a = left.point();
  const auto b = right.point();
  if (!a || (!b && value.op != Value::Op::negation)) return {Term{}, one};
  Term result;
  if (value.op == Value::Op::less) {
    result = terms_.make(Kind::less, *a, *b);
  } else if (value.op == Value::Op::equal) {
    result = terms_.make(
        Kind::less, terms_.make(Kind::maximum, terms_.make(Kind::less, *a, *b), terms_.make(Kind::less, *b, *a)), 1);
  } else if (value.op == Value::Op::both) {
    result = terms_.make(Kind::minimum, *a, *b);
  } else {
    result = terms_.make(Kind::subtract, one, *a);
  }
  return {result, result};
}

}  // namespace clslice
