#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clslice::fuzz {

struct Parser {
  const char* name;
  std::vector<std::string> samples;  ///< All good.

  /// Returns whether the input was accepted, or refuses it with an Error. Any other exception is a fault.
  std::function<bool(const std::string& input)> parse;
};

std::vector<Parser> all_parsers();

}  // namespace clslice::fuzz
