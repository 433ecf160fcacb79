#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "program/source_text.hpp"

namespace clslice {

/// Every definition that a program gives its macros, in any #if branch. Only the driver knows which of them are in
/// effect.
class MacroTable {
 public:
  struct Definition {
    bool has_parameters = false;
    bool is_variadic = false;
    std::vector<std::string_view> parameters;
    SourceTokens body;
  };

  /// Picks one of the `count` definitions of a name. Any greater number leaves it undefined.
  using Choice = std::function<std::size_t(std::string_view name, std::size_t count)>;

  MacroTable() = default;
  MacroTable(MacroTable&&) = default;  // A copy's tokens would point into the original.

  /// `text` is what follows "#define".
  void define(std::string_view text);

  const std::map<std::string_view, std::vector<Definition>>& definitions() const { return definitions_; }

  /// The result points into `tokens`' text and into the table. Throws Error past 4 million tokens, counted over all
  /// calls, or 200 levels of arguments.
  SourceTokens expand(const SourceTokens& tokens, const Choice& choice);

 private:
  class Expansion;

  std::set<std::string> lines_;
  std::map<std::string_view, std::vector<Definition>> definitions_;
  std::deque<std::string> made_text_;  // By '#' and "##".
  std::size_t work_ = 0;
};

/// The tokens as text, with one space wherever there was white space.
std::string spelling_of(const SourceTokens& tokens);

}  // namespace clslice
