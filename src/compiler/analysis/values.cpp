#include "compiler/analysis/values.hpp"

#include <algorithm>
#include <cmath>

namespace clslice {
namespace {

/// Deeper values are unknown. This bounds each recursion over them, and ends the long chains of hash functions.
constexpr unsigned deepest_value = 32;

std::int64_t wrapped(std::uint64_t number, IntegerType type) {
  if (type.bits == 0 || type.bits >= 64) return static_cast<std::int64_t>(number);
  const std::uint64_t modulus = std::uint64_t{1} << type.bits;
  number %= modulus;
  return static_cast<std::int64_t>(type.is_signed && number >= modulus / 2 ? number - modulus : number);
}

bool is_small_constant(const Value& value) {
  constexpr std::int64_t limit = std::int64_t{1} << 31;
  return value.is_plain_constant() && value.number > -limit && value.number < limit;
}

}  // namespace

double IntegerType::most() const {
  const auto exact = static_cast<double>(Formula::most_exact);
  return bits == 0 ? exact : std::min(std::ldexp(1, static_cast<int>(is_signed ? bits - 1 : bits)) - 1, exact);
}

double IntegerType::least() const {
  return is_signed ? std::max(-most() - 1, -static_cast<double>(Formula::most_exact)) : 0;
}

bool IntegerType::holds_all_of(const IntegerType& other) const {
  if (bits == 0 || other.bits == 0) return false;
  return is_signed == other.is_signed ? bits >= other.bits : is_signed && bits > other.bits;
}

const Value* Values::store(Value value) {
  value.serial = static_cast<int>(values_.size()) + 1;
  for (const Value* operand : value.operands) {
    if (operand == nullptr) continue;
    value.sources |= operand->sources;
    value.depth = std::max(value.depth, operand->depth + 1);
  }
  if (value.depth > deepest_value) return unknown(value.type, value.sources);
  return &values_.emplace_back(std::move(value));
}

const Value* Values::unknown(IntegerType type, Sources sources) {
  Value value;
  value.type = type;
  value.sources = sources;
  return store(value);
}

const Value* Values::constant(std::int64_t number, IntegerType type) {
  Value value;
  value.op = Op::constant;
  value.type = type;
  value.number = wrapped(static_cast<std::uint64_t>(number), type);
  const Value*& shared = shared_[{value.op, type.bits, type.is_signed, value.number, 0, 0}];
  if (shared == nullptr) shared = store(value);
  return shared;
}

const Value* Values::known(Term term, IntegerType type, Sources sources) {
  return store({Op::known, type, sources, {}, 0, 0, std::move(term)});
}

const Value* Values::between(const Value* low, const Value* high, IntegerType type, Sources sources, Term demands) {
  return store({Op::between, type, sources, {low, high}, 0, 0, std::move(demands)});
}

const Value* Values::argument(unsigned index, std::int64_t offset) {
  return store({Op::argument, {}, {0, argument_bit(index)}, {}, offset, index, {}});
}

const Value* Values::lanes(const std::array<const Value*, 4>& lanes) {
  return store({Op::lanes, {}, {}, lanes, 0, 0, {}});
}

const Value* Values::operation(Op op, IntegerType type, const std::array<const Value*, 4>& operands) {
  const auto serial = [&](std::size_t index) { return operands[index] != nullptr ? operands[index]->serial : 0; };
  const Value*& shared = shared_[{op, type.bits, type.is_signed, serial(0), serial(1), serial(2)}];
  if (shared == nullptr) shared = store({op, type, {}, operands, 0, 0, {}});
  return shared;
}

const Value* Values::convert(const Value* value, IntegerType type) {
  if (type.bits == 0) return unknown(type, value->sources);
  if (type.bits == 1) return truth(value);
  if (value->is_constant()) return constant(value->number, type);
  return type.holds_all_of(value->type) ? value : operation(Op::convert, type, {value});
}

const Value* Values::folded(Op op, IntegerType type, const Value& left, const Value& right) {
  if (type.bits == 0 && !(is_small_constant(left) && is_small_constant(right))) return nullptr;
  const auto a = static_cast<std::uint64_t>(left.number);
  const auto b = static_cast<std::uint64_t>(right.number);
  const auto of_bits = [&](std::uint64_t bits) { return constant(static_cast<std::int64_t>(bits), type); };
  if (op == Op::add) return of_bits(a + b);
  if (op == Op::subtract) return of_bits(a - b);
  if (op == Op::multiply) return of_bits(a * b);
  if (op == Op::mask) return of_bits(a & b);
  if (!left.is_plain_constant() || !right.is_plain_constant()) return nullptr;
  switch (op) {
    case Op::divide:
      return right.number > 0 ? constant(left.number / right.number, type) : nullptr;
    case Op::remainder:
      return right.number > 0 ? constant(left.number % right.number, type) : nullptr;
    case Op::shift_down:
      return left.number >= 0 ? constant(left.number / right.number, type) : nullptr;
    case Op::minimum:
      return constant(std::min(left.number, right.number), type);
    case Op::maximum:
      return constant(std::max(left.number, right.number), type);
    case Op::less:
      return of_bits(left.number < right.number ? 1 : 0);
    case Op::equal:
      return of_bits(a == b ? 1 : 0);
    default:
      return nullptr;
  }
}

const Value* Values::make(Op op, IntegerType type, const Value* left, const Value* right) {
  if (op == Op::both) {
    if (left->is_constant()) return left->number != 0 ? right : left;
    if (right->is_constant()) return right->number != 0 ? left : right;
  }
  if (left->is_constant() && right->is_constant()) {
    if (const Value* result = folded(op, type, *left, *right)) return result;
  }
  if (type.bits == 0 && (op == Op::add || op == Op::subtract) && right->is_constant() && right->number == 0)
    return left;
  if (op == Op::mask && left->is_constant()) std::swap(left, right);
  if (op == Op::mask && right->is_constant()) {
    // A mask that clears the lowest bits rounds down to a multiple.
    const std::int64_t unit = wrapped(-static_cast<std::uint64_t>(right->number), type);
    if (unit > 0 && (unit & (unit - 1)) == 0) {
      return make(Op::multiply, type, make(Op::shift_down, type, left, constant(unit)), constant(unit));
    }
  }
  return operation(op, type, {left, right});
}

const Value* Values::shift(bool is_left, IntegerType type, const Value* value, const Value* count) {
  const Value* power = nullptr;
  if (count->is_constant()) {
    const std::uint64_t bits = static_cast<std::uint64_t>(count->number) % type.bits;
    if (bits >= 63) return unknown(type, value->sources);
    power = constant(std::int64_t{1} << bits);
  } else {
    power = operation(Op::power, {}, {count, constant(type.bits)});
  }
  return make(is_left ? Op::multiply : Op::shift_down, type, value, power);
}

const Value* Values::choice(const Value* condition, IntegerType type, const Value* if_true, const Value* if_false) {
  if (if_true == if_false) return if_true;
  if (condition->is_constant()) return condition->number != 0 ? if_true : if_false;
  if (type.bits == 0) return unknown(type, condition->sources | if_true->sources | if_false->sources);
  if (condition->op == Op::negation) return choice(condition->operands[0], type, if_false, if_true);
  if (condition->op == Op::less) {
    const Value* lower = condition->operands[0];
    const Value* higher = condition->operands[1];
    if (lower == if_true && higher == if_false) return make(Op::minimum, type, lower, higher);
    if (higher == if_true && lower == if_false) return make(Op::maximum, type, higher, lower);
  }
  return operation(Op::choice, type, {condition, if_true, if_false});
}

const Value* Values::truth(const Value* value) {
  if (value->is_condition()) return value;
  if (value->is_constant()) return constant(value->number != 0 ? 1 : 0, condition_type);
  return operation(Op::negation, condition_type, {compare(Op::equal, value, constant(0))});
}

const Value* Values::negation(const Value* value) {
  value = truth(value);
  if (value->is_constant()) return constant(1 - value->number, condition_type);
  return value->op == Op::negation ? value->operands[0] : operation(Op::negation, condition_type, {value});
}

}  // namespace clslice
