#pragma once

#include <algorithm>
#include <string_view>

namespace clslice {

/// A star in the pattern stands for any text.
inline bool matches(std::string_view name, std::string_view pattern) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (name.substr(0, star) != pattern.substr(0, star)) return false;
  for (std::size_t rest = star; rest <= name.size(); ++rest) {
    if (matches(name.substr(rest), pattern.substr(star + 1))) return true;
  }
  return false;
}

/// The patterns have one space between them.
inline bool matches_any(std::string_view name, std::string_view patterns) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (matches(name, pattern)) return true;
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
  }
  return false;
}

}  // namespace clslice
