// What a kernel's expressions compute, in terms of its arguments, its ids and its loops' counters.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <tuple>

#include "compiler/analysis/terms.hpp"

namespace clslice {

struct IntegerType {
  unsigned bits = 0;  ///< Zero for unbounded integers, and for types that are not integers.
  bool is_signed = true;

  /// These are limited to Formula::most_exact.
  double least() const;
  double most() const;

  bool holds_all_of(const IntegerType& other) const;
};

/// What a value depends on, other than constants and the launch's sizes.
struct Sources {
  enum Flag : unsigned {
    position = 1,  ///< A global id or a group's id.
    lane = 2,      ///< A local id.
    memory = 4,    ///< Or anything else that the launch does not settle.
    counter = 8,   ///< Of a loop that has a bound.
    carried = 16,  ///< A variable that a loop changes in some other way.
    table = 32,    ///< Memory that the kernel only reads, so all items find the same value at an address.
    data = memory | table,
  };

  unsigned flags = 0;
  ArgumentSet arguments = 0;

  bool has(unsigned any) const { return (flags & any) != 0; }
  Sources operator|(const Sources& other) const { return {flags | other.flags, arguments | other.arguments}; }
  Sources& operator|=(const Sources& other) { return *this = *this | other; }
};

/// A symbolic value. Two uses of one Value are equal when the kernel runs. That lets `x - r` and `x + r` cancel, and it
/// is why each unknown value is a new object.
struct Value {
  enum class Op : std::uint8_t {
    unknown,
    constant,  ///< `number`, as the bits of its type.
    known,     ///< `term`.
    between,   ///< Somewhere from its first operand to its second, if the demands of `term` are met.
    argument,  ///< The structure or vector at byte `number` of argument `index`.
    lanes,     ///< A vector of its operands.

    // These four wrap around in their type.
    convert,
    add,
    subtract,
    multiply,

    divide,
    remainder,
    shift_down,  ///< Its second operand is the power of two to divide by.
    power,       ///< Of two. The exponent must be less than the second operand.
    mask,
    minimum,
    maximum,
    choice,  ///< A condition and two values.

    // These are 1 or 0.
    less,
    equal,
    both,
    negation
  };

  Op op = Op::unknown;
  IntegerType type;
  Sources sources;
  std::array<const Value*, 4> operands{};
  std::int64_t number = 0;
  unsigned index = 0;
  Term term;
  int serial = 0;  ///< From 1. It is higher than its operands'.
  unsigned depth = 0;

  bool is_constant() const { return op == Op::constant; }
  bool is_condition() const { return op >= Op::less; }
  bool wraps() const { return op >= Op::convert && op <= Op::multiply; }

  /// Whether it is a constant that `number` gives correctly, which one above 2^63 is not.
  bool is_plain_constant() const { return is_constant() && (type.is_signed || number >= 0); }
};

/// Makes and owns values. It folds constants as OpenCL C does.
class Values {
 public:
  using Op = Value::Op;

  const Value* unknown(IntegerType type, Sources sources);
  const Value* constant(std::int64_t number, IntegerType type = {});
  const Value* known(Term term, IntegerType type, Sources sources);
  const Value* between(const Value* low, const Value* high, IntegerType type, Sources sources, Term demands = {});
  const Value* argument(unsigned index, std::int64_t offset);
  const Value* lanes(const std::array<const Value*, 4>& lanes);

  const Value* convert(const Value* value, IntegerType type);
  const Value* make(Op op, IntegerType type, const Value* left, const Value* right);
  const Value* shift(bool is_left, IntegerType type, const Value* value, const Value* count);
  const Value* choice(const Value* condition, IntegerType type, const Value* if_true, const Value* if_false);

  /// These use unbounded integers, which never wrap around.
  const Value* plus(const Value* left, const Value* right) { return make(Op::add, {}, left, right); }
  const Value* minus(const Value* left, const Value* right) { return make(Op::subtract, {}, left, right); }

  const Value* truth(const Value* value);
  const Value* negation(const Value* value);
  const Value* compare(Op op, const Value* left, const Value* right) { return make(op, condition_type, left, right); }

  static constexpr IntegerType condition_type{1, false};

 private:
  const Value* store(Value value);
  const Value* operation(Op op, IntegerType type, const std::array<const Value*, 4>& operands);
  const Value* folded(Op op, IntegerType type, const Value& left, const Value& right);

  std::deque<Value> values_;
  std::map<std::tuple<Op, unsigned, bool, std::int64_t, int, int>, const Value*> shared_;
};

}  // namespace clslice
