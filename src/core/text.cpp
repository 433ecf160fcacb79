#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>

#include "core/errors.hpp"

namespace clslice {
namespace {

struct Quantity {
  double number;
  std::string unit;
};

std::optional<Quantity> read_quantity(std::string_view text) {
  const std::string clean = lower_case(trim(text));
  const std::size_t unit_at = std::min(clean.find_first_not_of("0123456789+-.e"), clean.size());
  std::istringstream digits(clean.substr(0, unit_at));
  digits.imbue(std::locale::classic());
  double number = 0;
  if (!(digits >> number) || !digits.eof()) return std::nullopt;
  return Quantity{number, std::string(trim(std::string_view(clean).substr(unit_at)))};
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return starts_with(text, mark) ? text.substr(mark.size()) : text;
}

std::string spliced(std::string_view source) {
  std::string text;
  text.reserve(source.size());
  for (std::size_t at = source.find('\\'); at != std::string_view::npos; at = source.find('\\')) {
    const std::size_t next = source.find_first_not_of(" \t\r", at + 1);
    const bool ends_line = next != std::string_view::npos && source[next] == '\n';
    text += source.substr(0, ends_line ? at : at + 1);
    source.remove_prefix((ends_line ? next : at) + 1);
  }
  return text.append(source);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

Duration parse_duration(std::string_view text) {
  if (const auto quantity = read_quantity(text)) {
    const Duration as_milliseconds(quantity->number);
    if (is_one_of(quantity->unit, {"", "ms", "msec", "millisecond", "milliseconds"})) return as_milliseconds;
    if (is_one_of(quantity->unit, {"s", "sec", "second", "seconds"}) && std::isfinite(quantity->number * 1000)) {
      return as_milliseconds * 1000;
    }
    if (is_one_of(quantity->unit, {"us", "\u00B5s", "\u03BCs", "usec", "microsecond", "microseconds"})) {
      return as_milliseconds / 1000;
    }
  }
  throw bad_input("'{}' is not a duration; write one like 4ms, 2.5ms, 500us or 2s", text);
}

double parse_fraction(std::string_view text) {
  if (const auto quantity = read_quantity(text)) {
    const auto& [number, unit] = *quantity;
    if (unit.empty() && number <= 1) return number;
    if (unit == "%" || (unit.empty() && number == std::floor(number))) return number / 100;
  }
  throw bad_input("'{}' is not a fraction; write one like 80% or 0.8", text);
}

std::uint64_t parse_count(std::string_view text) {
  const std::string_view digits = trim(text);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    throw bad_input("'{}' is not a count; write a whole number like 64", text);
  }
  return count;
}

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (is_one_of(word, {"on", "1", "true", "yes"})) return true;
  if (is_one_of(word, {"off", "0", "false", "no"})) return false;
  throw bad_input("'{}' is neither on nor off", text);
}

std::string to_text(Duration duration) {
  const double milliseconds = duration.count();
  const double size = std::abs(milliseconds);
  if (size >= 999.5e3) return fmt::format("{:.0f} s", milliseconds / 1000);
  if (size >= 999.5) return fmt::format("{:.3g} s", milliseconds / 1000);
  if (size >= 0.9995 || size == 0) return fmt::format("{:.3g} ms", milliseconds);
  return fmt::format("{:.3g} us", milliseconds * 1000);
}

std::string groups_text(std::uint64_t first, std::uint64_t count) {
  return count == 1 ? fmt::format("work-group {}", first)
                    : fmt::format("work-groups {} to {}", first, first + count - 1);
}

}  // namespace clslice
