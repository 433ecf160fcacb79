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
struct Formula {
  struct Step {
    enum class Kind : std::uint8_t {
      constant,
      argument,
      global_size,
      local_size,
      global_offset,
      add,
      subtract,
      multiply,
      divide,
      minimum,
      maximum
    };

    Kind kind = Kind::constant;
  };

  /// The bytes of a plain argument, by its index. Empty for any other.
  using ArgumentBytes = std::function<std::string_view(std::size_t)>;

  std::vector<Step> steps;  ///< In postfix order.

  /// Nothing if these values give no bound, as when a loop's step is zero or its counter would wrap around.
  std::optional<double> evaluate(const Geometry& launch, const ArgumentBytes& argument) const;

  /// As a person would write it, such as "max(to - from, 0)".
  std::string text(const std::vector<std::string>& argument_names) const;
};

}  // namespace clslice
