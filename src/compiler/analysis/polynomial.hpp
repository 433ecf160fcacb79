#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/analysis/terms.hpp"

namespace clslice {

/// A sum of products, in which equal parts of two values cancel. An operation returns nothing if its result would be
/// too large to hold exactly, or to work with quickly.
struct Polynomial {
  /// A positive factor is the serial number of a Value that varies within a launch. Any other is a Term's step,
  /// negated.
  using Factor = int;
  using Product = std::vector<Factor>;  ///< Sorted.

  std::map<Product, double> coefficients;  ///< None is zero.
  Term demands;

  static Polynomial of_constant(double value);
  static Polynomial of_factor(Factor factor) { return {{{{factor}, 1}}, {}}; }
  static Polynomial of_term(const Term& term, const Terms& terms);

  /// This plus `scale` times the other.
  std::optional<Polynomial> plus(const Polynomial& other, double scale = 1) const;
  std::optional<Polynomial> times(const Polynomial& other) const;

  /// The varying factor that was made last. Zero if none varies.
  Factor latest() const;

  /// Two polynomials such that this is `factor` times the first, plus the second.
  std::pair<Polynomial, Polynomial> split(Factor factor) const;

  /// No factor may vary.
  Term term(Terms& terms) const;
};

}  // namespace clslice
