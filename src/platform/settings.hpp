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

/// A table with its own settings, whose keys do not begin with its name.
struct Section {
  std::string name;  ///< As written, so both [a.b] and ["a.b"] give "a.b". Empty for the keys that are in no table.
  std::vector<Setting> settings;
  std::size_t line = 0;
};

/// In the order of the text. Throws as parse_settings does.
std::vector<Section> parse_sections(std::string_view text, const std::string& origin);

/// `text` with one key set, and with every other byte as it was. The table is found in any letter case, or else added
/// at the end. Throws Error.
std::string with_setting(std::string text, const std::string& origin, const std::string& table, const std::string& key,
                         const Value& value);

/// As it stands after the '='.
std::string to_toml(const Value& value);

}  // namespace clslice
