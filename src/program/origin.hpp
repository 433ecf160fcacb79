#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "program/recipe.hpp"

namespace clslice {

/// Where a program's code came from, as far as is known.
struct Origin {
  std::optional<Recipe> recipe;

  /// Why it can have no twin, and the remedy. Always set where there is no recipe.
  std::string obstacle;

  /// The FileSnapshot fingerprint from the time of the build. Facts and twins are used only if they come from files
  /// that still give this fingerprint.
  std::string fingerprint;

  std::string working_folder{};  ///< At the build. Empty for the present one.
  std::optional<std::chrono::system_clock::time_point> build_start{};

  std::string il{};  ///< A SPIR-V module, in place of a recipe.

  bool has_source() const { return recipe && obstacle.empty(); }
};

}  // namespace clslice
