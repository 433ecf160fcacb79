// All the text that a driver may have read for a program. Includes are followed in every #if branch, with every
// definition of the macros that name them, and in every folder that might be searched. So the result may include too
// much, but never too little.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "program/macro_table.hpp"
#include "program/recipe.hpp"

namespace clslice {

struct UnitText {
  /// Its source, its embedded headers, its files, and its -D options as directives.
  std::vector<SourceText> texts;

  MacroTable macros;
  std::vector<std::string> option_macros;    ///< The names that its options define or undefine.
  std::vector<std::filesystem::path> paths;  ///< Where a file was looked for, found or not.

  /// A digest of its files, and of the options that the driver takes from the environment.
  std::string fingerprint;
};

/// Reads the files as they are now. Throws Error, with a phrase for the user, if they cannot all be found for certain,
/// or are over 4096 or 64 MiB.
std::vector<UnitText> read_units(const Recipe& recipe, std::string_view platform_name);

/// Equal at two times only if the recipe builds to the same code at both. A linked program's is its units', joined.
std::string fingerprint_of(const std::vector<UnitText>& units);

/// What a recipe would read now. It is empty if read_units() throws.
struct FileSnapshot {
  FileSnapshot(const Recipe& recipe, std::string_view platform_name);

  /// If true, the fingerprint is also valid for a build that clslice did not see, provided that it came after `time`.
  bool is_untouched_since(std::chrono::system_clock::time_point time) const;

  std::string fingerprint;
  std::vector<std::filesystem::path> paths;
};

}  // namespace clslice
