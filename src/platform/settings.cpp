#include "platform/settings.hpp"

// The parser asserts on some malformed tables that it goes on to reject properly, and with NDEBUG it would have the
// compiler assume the assertions instead. So they are turned off.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>
#include <sstream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

// The parser recurses once per part of a dotted key, with no limit, and a host's thread may have a small stack.
constexpr std::ptrdiff_t most_dots = 1000;

Value value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  const toml::array* list = node.as_array();
  if (list == nullptr) throw bad_input("no key takes a date, a time or a table");
  Texts texts;
  for (const toml::node& item : *list) {
    if (!item.is_string()) throw bad_input("a list holds only text in quotes");
    texts.push_back(item.as_string()->get());
  }
  return texts;
}

void flatten(const toml::table& table, const std::string& prefix, const std::string& origin,
             std::vector<Setting>& settings) {
  for (const auto& [name, node] : table) {
    std::string key = prefix + lower_case(name.str());
    std::replace(key.begin(), key.end(), '-', '_');
    if (node.is_table() && !node.as_table()->empty()) {
      flatten(*node.as_table(), key + '.', origin, settings);
      continue;
    }
    try {
      settings.push_back({key, value_of(node), name.source().begin.line});
    } catch (const Error& error) {
      throw bad_input("{}:{}: {}: {}", origin, name.source().begin.line, key, error.what());
    }
  }
}

/// The start of a line, counted from 1.
std::string_view excerpt(std::string_view text, std::size_t line) {
  for (; line > 1 && contains(text, "\n"); --line) text.remove_prefix(text.find('\n') + 1);
  return trim(text.substr(0, std::min<std::size_t>(text.find('\n'), 80)));
}

}  // namespace

std::vector<Setting> parse_settings(std::string_view text, const std::string& origin) {
  if (text.size() > most_settings_bytes) throw bad_input("{}: longer than {} bytes", origin, most_settings_bytes);
  if (std::count(text.begin(), text.end(), '.') > most_dots) throw bad_input("{}: over {} dots", origin, most_dots);
  if (text.find('\0') != std::string_view::npos) throw bad_input("{}: not UTF-8 text; save it as UTF-8", origin);

  std::vector<Setting> settings;
  try {
    flatten(toml::parse(text), "", origin, settings);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw bad_input("{}:{}: cannot read '{}': {}. A profile is TOML in UTF-8, with lines like: budget = \"4ms\"",
                    origin, line, excerpt(text, line), error.description());
  }
  std::stable_sort(settings.begin(), settings.end(),
                   [](const Setting& a, const Setting& b) { return a.line < b.line; });
  return settings;
}

std::string to_toml(const Value& value) {
  if (const auto* texts = std::get_if<Texts>(&value)) {
    std::string list;
    for (const std::string& text : *texts) list += (list.empty() ? "" : ", ") + to_toml(text);
    return '[' + list + ']';
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    std::ostringstream quoted;
    const toml::value<std::string> node(*text);
    quoted << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return quoted.str();
  }
  if (const auto* flag = std::get_if<bool>(&value)) return fmt::format("{}", *flag);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  return fmt::format("{}", std::get<std::int64_t>(value));
}

}  // namespace clslice
