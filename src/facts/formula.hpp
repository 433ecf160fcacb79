#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "slicing/geometry.hpp"

namespace clslice {

/// A number that is known when a launch is enqueued: arithmetic on constants, plain arguments and the launch's sizes.
///
/// The arithmetic is on unbounded integers, and never wraps around. Where the kernel's own arithmetic would wrap, a
/// `provided` step has no value. Any step that uses a step with no value has none either, unless its kind says
/// otherwise.
struct Formula {
  struct Step {
    enum class Kind : std::uint8_t {
      constant,           ///< `value`.
      signed_argument,    ///< The `right` bytes from byte `value` of argument `left`.
      unsigned_argument,  ///< The same.
      global_size,        ///< In dimension `left`.
      local_size,         ///< The same. It has no value if the last group is a short one.
      global_offset,      ///< The same.

      // For the others, `left` and `right` are the indexes of earlier steps.
      add,
      subtract,
      multiply,
      divide,     ///< Rounded towards zero. It has no value unless `right` is positive.
      divide_up,  ///< Rounded upwards. It has no value unless `right` is positive.
      minimum,
      maximum,
      shift,     ///< `left` times 2 to the power of `right`, which must be from 0 to 63.
      digits,    ///< How often `left` can be divided by `right`, which must be 2 or more, before it is less than 1.
      less,      ///< 1 or 0.
      provided,  ///< `left`. It has no value if `right` is negative.
      when,      ///< Zero if `right` is zero, in which case `left` need not have a value. Otherwise `left`.
      last = when
    };

    Kind kind = Kind::constant;
    std::uint16_t left = 0;
    std::uint16_t right = 0;
    std::int64_t value = 0;

    bool has_operands() const { return kind >= Kind::add; }
  };

  static constexpr std::size_t most_steps = 512;

  /// A double holds every integer up to this exactly. An argument or a size beyond it has no value, and neither has a
  /// difference of such numbers.
  static constexpr std::int64_t most_exact = (std::int64_t{1} << 53) - 1;

  /// The bytes of a plain argument, by its index. Empty for any other.
  using ArgumentBytes = std::function<std::string_view(std::size_t)>;

  std::vector<Step> steps;  ///< The last one is the result.

  /// Whether the other members may be called. A formula from outside the process must pass this first.
  bool is_valid() const;

  /// Empty if these values give no bound, as when a loop's step is zero or its counter would wrap around. It does not
  /// allocate. A local size of zero means that it is not known.
  std::optional<double> evaluate(const Geometry& launch, const ArgumentBytes& argument) const;

  /// As a person would write it, such as "max(to - from, 0)". It leaves out what `provided` steps demand.
  std::string text(const std::vector<std::string>& argument_names) const;
};

/// The result of a step that has operands. NaN stands for no value.
double apply(Formula::Step::Kind kind, double left, double right);

}  // namespace clslice
