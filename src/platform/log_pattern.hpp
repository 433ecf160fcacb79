// The patterns that find a driver's messages in a kernel log.
//
// A pattern is lower-case text that matches in any case. A space matches any run of blanks and line ends, since pasted
// logs get wrapped. A name in braces captures a field:
//   {clock}                    HH:MM:SS
//   {word}, {detail}           up to a blank, a comma or a bracket
//   {process}                  a program's name, which may hold spaces
//   any other                  a whole number
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace clslice {

struct LogMatch {
  std::size_t length = 0;
  std::vector<std::pair<std::string_view, std::string_view>> fields;

  /// Empty if the pattern has no such field.
  std::string_view text(std::string_view name) const;
  std::optional<double> number(std::string_view name) const;
};

/// Whether `text` starts with `pattern`. The result points into both.
std::optional<LogMatch> match_log(std::string_view pattern, std::string_view text);

inline char lower_letter(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte; }

}  // namespace clslice
