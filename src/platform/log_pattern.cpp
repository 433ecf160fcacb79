#include "platform/log_pattern.hpp"

#include <algorithm>

namespace clslice {
namespace {

// With both bytes of the no-break space, which web pages put in.
constexpr std::string_view log_blanks = " \t\r\n\xC2\xA0";
constexpr std::string_view word_ends = " \t\r\n,()[]\x1B\xC2";
constexpr std::size_t longest_process_name = 32;
constexpr std::size_t most_digits = 15;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// In `shape`, a 9 is any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char byte) { return wanted == '9' ? is_digit(byte) : wanted == byte; };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits);
}

/// Zero if there is no such field at the start of `text`.
std::size_t field_length(std::string_view name, std::string_view text) {
  if (name == "clock") return has_shape(text, "99:99:99") && !has_shape(text, "99:99:99:") ? 8 : 0;
  if (name == "word" || name == "detail" || name == "process") {
    return std::min(text.find_first_of(word_ends), text.size());
  }
  std::size_t length = 0;
  // Where lines ran together, the next line's date can follow the number at once.
  while (length < text.size() && is_digit(text[length]) && !has_shape(text.substr(length), "9999-99-99")) ++length;
  return length <= most_digits ? length : 0;
}

bool match_from(std::string_view pattern, std::string_view text, std::size_t at, LogMatch& match) {
  for (; !pattern.empty() && pattern[0] != '{'; pattern.remove_prefix(1)) {
    if (at == text.size()) return false;
    if (pattern[0] != ' ') {
      if (lower_letter(text[at++]) != pattern[0]) return false;
      continue;
    }
    const std::size_t end = std::min(text.find_first_not_of(log_blanks, at), text.size());
    if (end == std::exchange(at, end)) return false;
  }
  match.length = at;
  if (pattern.empty()) return true;

  const std::string_view name = pattern.substr(1, pattern.find('}') - 1);
  pattern.remove_prefix(name.size() + 2);
  const std::string_view rest = text.substr(at);
  const std::size_t shortest = field_length(name, rest);
  if (shortest == 0) return false;
  const std::size_t longest =
      name == "process" ? std::min({rest.find_first_of("\r\n"), rest.size(), longest_process_name}) : shortest;
  for (std::size_t length = shortest; length <= longest; ++length) {
    if (!match_from(pattern, text, at + length, match)) continue;
    match.fields.emplace_back(name, rest.substr(0, length));
    return true;
  }
  return false;
}

}  // namespace

std::string_view LogMatch::text(std::string_view name) const {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const auto& field) { return field.first == name; });
  return found != fields.end() ? found->second : std::string_view();
}

std::optional<double> LogMatch::number(std::string_view name) const {
  if (text(name).empty()) return std::nullopt;
  double value = 0;
  for (const char digit : text(name)) value = 10 * value + (digit - '0');
  return value;
}

std::optional<LogMatch> match_log(std::string_view pattern, std::string_view text) {
  LogMatch match;
  return match_from(pattern, text, 0, match) ? std::optional(std::move(match)) : std::nullopt;
}

}  // namespace clslice
