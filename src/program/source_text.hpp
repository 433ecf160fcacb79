// The first phases of C's translation, for looking at source where there is no compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clslice {

struct SourceToken {
  std::string_view text;
  bool follows_space = false;

  bool is_name() const;
};

using SourceTokens = std::vector<SourceToken>;

/// A source with its lines spliced and its comments gone, in two parts.
struct SourceText {
  explicit SourceText(std::string_view source);

  std::vector<std::string> directives;  ///< Each without its '#'.
  std::string code;                     ///< All other lines, of every branch, with braces added to keep them balanced.
};

/// They point into `text`, which has no comments. "##" and "..." are the only punctuators of several characters.
SourceTokens tokens_of(std::string_view text);

}  // namespace clslice
