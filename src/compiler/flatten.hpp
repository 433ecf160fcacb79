#pragma once

#include <set>
#include <string>

#include "compiler/build_options.hpp"
#include "compiler/source_files.hpp"
#include "facts/protocol.hpp"

namespace clslice {

/// A *flat* source: one unit with the user's macros expanded and its files included, so that every piece of code has a
/// simple offset in the text.
///
/// The language's macros and the driver's stay as they are, for the driver to expand. The text has no comments, and its
/// only directives are #line, #pragma and #undef, each on one line that begins with the '#'.
struct FlatSource {
  std::string text;

  /// These tell where expanding the user's macros before the language's could have changed the result.
  std::set<std::string> own_macros;
  std::set<std::string> used_option_macros;
  std::set<std::string> stringized_words;

  /// It contains the time or a file's name, which had other values in the driver's build.
  bool quotes_its_build = false;
};

/// Throws an Error with the first fault in the source, but notes `open_macros` and `files` all the same.
FlatSource flatten(const Question& question, const Recipe::Unit& unit, const BuildOptions& options,
                   std::map<std::string, bool>& open_macros, FileDigests& files);

}  // namespace clslice
