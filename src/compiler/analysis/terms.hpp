// Builds formulas from shared steps, and simplifies them by what is known of each step's range.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "facts/formula.hpp"

namespace clslice {

/// A formula under construction. Its *demands* are its preconditions: it is valid only for launches in which none of
/// those steps is negative.
struct Term {
  int step = 0;              ///< In its Terms, where the first step is the constant zero.
  std::vector<int> demands;  ///< Steps, sorted.
};

/// `term` with the demands of `other` as well.
Term under(Term term, const Term& other);

/// A bit for each argument. The last bit stands for all arguments from there on.
using ArgumentSet = std::uint64_t;
inline constexpr unsigned last_argument_bit = 63;
constexpr ArgumentSet argument_bit(unsigned index) {
  return ArgumentSet{1} << (index < last_argument_bit ? index : last_argument_bit);
}

class Terms {
 public:
  using Kind = Formula::Step::Kind;

  Terms() { constant(0); }

  Term constant(double value);

  /// An argument or a size, whose value is always from `least` to `most`.
  Term input(const Formula::Step& step, double least, double most);

  Term make(Kind kind, const Term& left, const Term& right);
  Term make(Kind kind, const Term& left, double right) { return make(kind, left, constant(right)); }

  /// Zero, with the demand that `low` is at most `high`.
  Term demand_order(const Term& low, const Term& high);

  /// The same number with its demands built in, so that it has no value where they fail.
  Term sealed(const Term& term);

  double least(const Term& term) const { return steps_[term.step].least; }
  double most(const Term& term) const { return steps_[term.step].most; }
  bool is_constant(const Term& term) const { return steps_[term.step].step.kind == Kind::constant; }

  /// Whether one of its demands fails in every launch.
  bool is_hopeless(const Term& term) const;

  /// The arguments that its value, and not only its demands, depends on.
  ArgumentSet arguments_in(const Term& term) const { return steps_[term.step].arguments; }

  /// Nothing if it has more steps than a formula may.
  std::optional<Formula> formula(const Term& term);

 private:
  struct Entry {
    Formula::Step step;  ///< Its operands are `left` and `right` here, which are wider.
    int left = 0;
    int right = 0;
    double least = 0;
    double most = 0;
    ArgumentSet arguments = 0;
  };

  int add(const Entry& entry);
  int combine(Kind kind, int left, int right);
  std::optional<int> simplified(Kind kind, int left, int right);
  bool is(int step, double value) const { return steps_[step].least == value && steps_[step].most == value; }

  std::vector<Entry> steps_;
  std::map<std::tuple<Kind, int, int, int, int, std::int64_t>, int> indexes_;
};

}  // namespace clslice
