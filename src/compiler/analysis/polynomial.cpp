#include "compiler/analysis/polynomial.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace clslice {
namespace {

constexpr std::size_t most_products = 24;
constexpr std::size_t most_factors = 5;

bool add_product(Polynomial& sum, const Polynomial::Product& product, double coefficient) {
  const auto exact = static_cast<double>(Formula::most_exact);
  const double total = sum.coefficients[product] += coefficient;
  if (total == 0) sum.coefficients.erase(product);
  return std::abs(coefficient) <= exact && std::abs(total) <= exact && product.size() <= most_factors &&
         sum.coefficients.size() <= most_products;
}

}  // namespace

Polynomial Polynomial::of_constant(double value) {
  Polynomial constant;
  add_product(constant, {}, value);
  return constant;
}

Polynomial Polynomial::of_term(const Term& term, const Terms& terms) {
  Polynomial result = terms.is_constant(term) ? of_constant(terms.least(term)) : of_factor(-term.step);
  result.demands = under({}, term);
  return result;
}

std::optional<Polynomial> Polynomial::plus(const Polynomial& other, double scale) const {
  Polynomial sum{coefficients, under(demands, other.demands)};
  for (const auto& [product, coefficient] : other.coefficients) {
    if (!add_product(sum, product, scale * coefficient)) return std::nullopt;
  }
  return sum;
}

std::optional<Polynomial> Polynomial::times(const Polynomial& other) const {
  Polynomial result{{}, under(demands, other.demands)};
  for (const auto& [left, left_coefficient] : coefficients) {
    for (const auto& [right, right_coefficient] : other.coefficients) {
      Product product;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(product));
      if (!add_product(result, product, left_coefficient * right_coefficient)) return std::nullopt;
    }
  }
  return result;
}

Polynomial::Factor Polynomial::latest() const {
  Factor latest = 0;
  for (const auto& [product, coefficient] : coefficients) {
    if (!product.empty()) latest = std::max(latest, product.back());
  }
  return latest;
}

std::pair<Polynomial, Polynomial> Polynomial::split(Factor factor) const {
  Polynomial slope;
  Polynomial rest{{}, demands};
  for (const auto& [product, coefficient] : coefficients) {
    Product others = product;
    const auto found = std::find(others.begin(), others.end(), factor);
    if (found == others.end()) {
      rest.coefficients[product] = coefficient;
    } else {
      others.erase(found);
      slope.coefficients[others] = coefficient;
    }
  }
  return {slope, rest};
}

Term Polynomial::term(Terms& terms) const {
  // What is added comes before what is subtracted, and constants come last, as a person writes a sum.
  Term sum = demands;
  for (const bool is_added : {true, false}) {
    for (const bool is_constant : {false, true}) {
      for (const auto& [product, coefficient] : coefficients) {
        if ((coefficient > 0) != is_added || product.empty() != is_constant) continue;
        Term part = terms.constant(std::abs(coefficient));
        for (auto factor = product.rbegin(); factor != product.rend(); ++factor) {
          part = terms.make(Terms::Kind::multiply, part, Term{-*factor, {}});
        }
        sum = terms.make(is_added ? Terms::Kind::add : Terms::Kind::subtract, sum, part);
      }
    }
  }
  return sum;
}

}  // namespace clslice
