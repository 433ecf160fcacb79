#include "facts/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace clslice {
namespace {

using StepKind = Formula::Step::Kind;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

double if_exact(double value) { return std::abs(value) <= static_cast<double>(Formula::most_exact) ? value : no_value; }

template <typename Signed>
double read_integer(const char* bytes, bool is_signed) {
  Signed value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return is_signed ? static_cast<double>(value) : static_cast<double>(static_cast<std::make_unsigned_t<Signed>>(value));
}

double read_argument(const Formula::Step& step, std::string_view bytes) {
  const auto start = static_cast<std::size_t>(step.value);
  if (bytes.size() < start + step.right) return no_value;
  const bool is_signed = step.kind == StepKind::signed_argument;
  switch (step.right) {
    case 1:
      return read_integer<std::int8_t>(&bytes[start], is_signed);
    case 2:
      return read_integer<std::int16_t>(&bytes[start], is_signed);
    case 4:
      return read_integer<std::int32_t>(&bytes[start], is_signed);
    default:
      return if_exact(read_integer<std::int64_t>(&bytes[start], is_signed));
  }
}

double read_local_size(const Geometry& launch, unsigned dimension) {
  if (launch.local[dimension] == 0 || launch.short_size(dimension) != 0) return no_value;
  return if_exact(static_cast<double>(launch.local[dimension]));
}

double count_digits(double number, double base) {
  if (base < 2 || std::isinf(number)) return no_value;
  double digits = 0;
  for (; number >= 1; ++digits) number = std::trunc(number / base);
  return digits;
}

/// Steps may be shared, so that the whole text can be exponentially long. It ends in "..." once it passes this length.
constexpr std::size_t longest_formula_text = 400;

class FormulaWriter {
 public:
  FormulaWriter(const Formula& formula, const std::vector<std::string>& names) : steps_(formula.steps), names_(names) {}

  std::string text() {
    write(steps_.size() - 1, Binding::comparison);
    return text_.size() > longest_formula_text ? text_.substr(0, longest_formula_text) + "..." : text_;
  }

 private:
  enum class Binding { comparison, sum, product, atom };

  void write(std::size_t index, Binding context) {
    if (text_.size() > longest_formula_text) return;
    const Formula::Step& step = steps_[index];
    switch (step.kind) {
      case StepKind::constant:
        text_ += std::to_string(step.value);
        return;
      case StepKind::signed_argument:
      case StepKind::unsigned_argument:
        return write_argument(step);
      case StepKind::global_size:
        text_ += fmt::format("get_global_size({})", step.left);
        return;
      case StepKind::local_size:
        text_ += fmt::format("get_local_size({})", step.left);
        return;
      case StepKind::global_offset:
        text_ += fmt::format("get_global_offset({})", step.left);
        return;
      case StepKind::add:
        return write_infix(step, " + ", Binding::sum, Binding::sum, context);
      case StepKind::subtract:
        return write_infix(step, " - ", Binding::sum, Binding::product, context);
      case StepKind::multiply:
        return write_infix(step, " * ", Binding::product, Binding::atom, context);
      case StepKind::divide:
        return write_infix(step, " / ", Binding::product, Binding::atom, context);
      case StepKind::divide_up:
        return write_around("ceil(", step.left, " / ", step.right, ")", Binding::atom);
      case StepKind::minimum:
        return write_around("min(", step.left, ", ", step.right, ")");
      case StepKind::maximum:
        return write_around("max(", step.left, ", ", step.right, ")");
      case StepKind::shift:
        return write_around("(", step.left, " << ", step.right, ")", Binding::atom);
      case StepKind::digits:
        return write_around("digits(", step.left, ", base ", step.right, ")");
      case StepKind::less:
        return write_infix(step, " < ", Binding::comparison, Binding::sum, context);
      case StepKind::provided:
        return write(step.left, context);
      case StepKind::when:
        return write_around("(", step.right, " ? ", step.left, " : 0)");
    }
  }

  void write_argument(const Formula::Step& step) {
    const bool is_named = step.left < names_.size() && !names_[step.left].empty();
    text_ += is_named ? names_[step.left] : fmt::format("argument{}", step.left);
    if (step.value != 0) text_ += fmt::format("[byte {}]", step.value);
  }

  void write_infix(const Formula::Step& step, const char* sign, Binding own, Binding right, Binding context) {
    if (own < context) text_ += '(';
    write(step.left, std::max(own, Binding::sum));
    text_ += sign;
    write(step.right, right);
    if (own < context) text_ += ')';
  }

  void write_around(const char* before, std::size_t first, const char* between, std::size_t second, const char* after,
                    Binding inner = Binding::comparison) {
    text_ += before;
    write(first, inner);
    text_ += between;
    write(second, inner);
    text_ += after;
  }

  const std::vector<Formula::Step>& steps_;
  const std::vector<std::string>& names_;
  std::string text_;
};

bool is_valid_step(const Formula::Step& step, std::size_t index) {
  constexpr std::int64_t largest_argument = 1 << 20;
  switch (step.kind) {
    case StepKind::constant:
      return step.value >= -Formula::most_exact && step.value <= Formula::most_exact;
    case StepKind::signed_argument:
    case StepKind::unsigned_argument:
      return (step.right == 1 || step.right == 2 || step.right == 4 || step.right == 8) && step.value >= 0 &&
             step.value < largest_argument;
    case StepKind::global_size:
    case StepKind::local_size:
    case StepKind::global_offset:
      return step.left < 3;
    default:
      return step.kind <= StepKind::last && step.left < index && step.right < index;
  }
}

}  // namespace

double apply(Formula::Step::Kind kind, double left, double right) {
  if (kind == StepKind::when) return right == 0 ? 0 : left;
  if (std::isunordered(left, right)) return no_value;
  switch (kind) {
    case StepKind::add:
      return left >= 0 && right >= 0 ? left + right : if_exact(left) + if_exact(right);
    case StepKind::subtract:
      return if_exact(left) - if_exact(right);
    case StepKind::multiply:
      return left * right;
    case StepKind::divide:
      return right > 0 ? std::trunc(left / right) : no_value;
    case StepKind::divide_up:
      return right > 0 ? std::ceil(left / right) : no_value;
    case StepKind::minimum:
      return std::min(left, right);
    case StepKind::maximum:
      return std::max(left, right);
    case StepKind::shift:
      return right >= 0 && right < 64 ? std::ldexp(left, static_cast<int>(right)) : no_value;
    case StepKind::digits:
      return count_digits(left, right);
    case StepKind::less:
      return left < right ? 1 : 0;
    case StepKind::provided:
      return right >= 0 ? left : no_value;
    default:
      return no_value;
  }
}

bool Formula::is_valid() const {
  if (steps.empty() || steps.size() > most_steps) return false;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!is_valid_step(steps[index], index)) return false;
  }
  return true;
}

std::optional<double> Formula::evaluate(const Geometry& launch, const ArgumentBytes& argument) const {
  std::array<double, most_steps> values;  // Each is written before it is read.
  double result = no_value;
  std::size_t count = 0;
  for (const Step& step : steps) {
    switch (step.kind) {
      case StepKind::constant:
        result = static_cast<double>(step.value);
        break;
      case StepKind::signed_argument:
      case StepKind::unsigned_argument:
        result = read_argument(step, argument(step.left));
        break;
      case StepKind::global_size:
        result = if_exact(static_cast<double>(launch.global[step.left]));
        break;
      case StepKind::local_size:
        result = read_local_size(launch, step.left);
        break;
      case StepKind::global_offset:
        result = if_exact(static_cast<double>(launch.offset[step.left]));
        break;
      default:
        result = apply(step.kind, values[step.left], values[step.right]);
    }
    values[count++] = result;
  }
  if (!std::isfinite(result)) return std::nullopt;
  return result;
}

std::string Formula::text(const std::vector<std::string>& argument_names) const {
  return FormulaWriter(*this, argument_names).text();
}

}  // namespace clslice
