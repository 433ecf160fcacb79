// Bounds a value over all the work-items and iterations of a launch.
#pragma once

#include <map>
#include <optional>

#include "compiler/analysis/polynomial.hpp"
#include "compiler/analysis/values.hpp"

namespace clslice {

/// A value is expanded into a polynomial, on the condition (a *demand*) that it does not wrap around. Its varying
/// factors are then replaced by their own bounds, the most recently created first, because those bounds may cancel
/// against earlier factors.
class Bounds {
 public:
  explicit Bounds(Terms& terms) : terms_(terms) {}

  std::optional<Term> upper(const Value* value);
  std::optional<Term> lower(const Value* value);

  /// Empty unless the value is the same throughout a launch.
  std::optional<Term> exactly(const Value* value);

  /// Whether it may be larger in later groups than in earlier ones, for positive arguments.
  bool may_rise(const Value* value);

  /// The analysis effort that all queries so far have used.
  std::size_t effort() const { return effort_; }

 private:
  enum class Side { low, high };

  struct Range {
    std::optional<Term> low;
    std::optional<Term> high;

    const std::optional<Term>& at(Side side) const { return side == Side::low ? low : high; }
    std::optional<Term> point() const;
  };

  static Side opposite(Side side) { return side == Side::low ? Side::high : Side::low; }

  void start_question();
  bool spend();

  const Polynomial& expanded(const Value* value);
  Polynomial expand(const Value* value);
  const std::optional<Polynomial>& congruent(const Value* value, unsigned bits);
  std::optional<Polynomial> expand_congruent(const Value* value, unsigned bits);

  Range range(const Polynomial& polynomial) { return {bound(polynomial, Side::low), bound(polynomial, Side::high)}; }
  std::optional<Term> bound(const Polynomial& polynomial, Side side);
  std::optional<Term> bound_with(const Polynomial& slope, const Polynomial& rest, const Value* factor, Side end,
                                 Side side);
  std::optional<Term> bound_with(const Polynomial& slope, const Polynomial& rest, const Polynomial& factor, Side side);
  std::optional<Term> outer(const std::optional<Term>& a, const std::optional<Term>& b, Side side);
  std::optional<Term> inner(const std::optional<Term>& a, const std::optional<Term>& b, Side side);

  const Range& factor_range(const Value* value);
  Range operation_range(const Value& value);
  Range quotient_range(const Value& value, const Range& left, const Range& right);
  Range remainder_range(const Range& left, const Range& right);
  Range mask_range(const Value& value, const Range& left, const Range& right);
  Range condition_range(const Value& value, const Range& left, const Range& right);

  bool may_rise(const Polynomial& polynomial);
  bool never_falls(const Value* value);

  Terms& terms_;
  std::map<const Value*, Polynomial> expansions_;
  std::map<std::pair<const Value*, unsigned>, std::optional<Polynomial>> congruences_;
  std::map<const Value*, Range> ranges_;
  std::map<Polynomial::Factor, const Value*> factors_;
  std::size_t effort_ = 0;
  std::size_t effort_limit_ = 0;
};

}  // namespace clslice
