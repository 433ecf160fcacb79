// TOML as a flat list of keys and values. Only settings.cpp sees the parser.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clslice {

using Texts = std::vector<std::string>;
using Value = std::variant<bool, std::int64_t, double, std::string, Texts>;

struct Setting {
  std::string key;  ///< In lower case, with '_' for '-'. A table's name comes first: "match.device".
  Value value;
  std::size_t line = 0;
};

inline constexpr std::size_t most_settings_bytes = 65536;

/// In the order of the text. Throws an Error that begins "ORIGIN:LINE:".
std::vector<Setting> parse_settings(std::string_view text, const std::string& origin);

/// As it stands after the '='.
std::string to_toml(const Value& value);

}  // namespace clslice
