#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "clslice/error.hpp"

namespace clslice::fuzz {

struct Parser {
  const char* name;
  std::vector<std::string> samples;  ///< All good.

  /// Returns whether the input was accepted, or refuses it with an Error. Any other exception is a fault.
  std::function<bool(const std::string& input)> parse;
};

std::vector<Parser> all_parsers();

/// Those among them that read the rules, launchers and the log.
std::vector<Parser> user_file_parsers();

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("it is not so that ") + what);
}

/// For what was written by clslice itself, and so must not be refused.
template <class Read>
auto read_back(const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw std::logic_error(std::string("what was written is refused: ") + error.what());
  }
}

}  // namespace clslice::fuzz
