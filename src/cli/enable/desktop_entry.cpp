#include "cli/enable/desktop_entry.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace clslice::cli {
namespace {

// A backslash and a letter of the first stand for the character at the same place in the second.
constexpr std::string_view escape_letters = "sntr\\";
constexpr std::string_view escaped_characters = " \n\t\r\\";

// An argument with any of the first must be in double quotes, and there each of the second needs a backslash.
constexpr std::string_view reserved_in_exec = " \t\n\"'\\><~|&;$*?#()`";
constexpr std::string_view special_in_quotes = "\"`$\\";

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

/// The character of a value at `at`, which moves past it and its escape.
char take_character(std::string_view written, std::size_t& at) {
  const char letter = written[at++];
  if (letter != '\\' || at == written.size() || !is_among(written[at], escape_letters)) return letter;
  return escaped_characters[escape_letters.find(written[at++])];
}

std::string escaped_value(std::string_view text) {
  std::string written;
  for (const char letter : text) {
    const bool is_plain = !is_among(letter, escaped_characters) || (letter == ' ' && !written.empty());
    written += is_plain ? std::string{letter} : std::string{'\\', escape_letters[escaped_characters.find(letter)]};
  }
  return written;
}

template <class Lines>
auto last_with_key(Lines& lines, std::string_view key) {
  const auto found = std::find_if(lines.rbegin(), lines.rend(), [&](const DesktopEntry::Line& line) {
    return line.group == DesktopEntry::main_group && line.key == key;
  });
  return found == lines.rend() ? nullptr : &*found;
}

}  // namespace

DesktopEntry::DesktopEntry(std::string_view text) {
  std::string group;
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    const std::string_view body = whole.substr(0, whole.find_last_not_of("\r\n") + 1);
    const std::string_view content = trim(without_byte_order_mark(body));
    const std::size_t sign = body.find('=');
    const bool is_header = starts_with(content, "[") && content.back() == ']';
    if (is_header) group = content.substr(1, content.size() - 2);

    Line line{group, "", std::string(body), "", std::string(whole.substr(body.size()))};
    if (!is_header && !starts_with(content, "#") && sign != std::string_view::npos) {
      line.key = trim(body.substr(0, sign));
      line.before = body.substr(0, body.find_first_not_of(" \t", sign + 1));
      line.value = body.substr(line.before.size());
    }
    lines.push_back(std::move(line));
  }
}

std::string DesktopEntry::text() const {
  std::string all;
  for (const Line& line : lines) all += line.before + line.value + line.end;
  return all;
}

DesktopEntry::Line* DesktopEntry::find(std::string_view key) { return last_with_key(lines, key); }

std::string DesktopEntry::get(std::string_view key) const {
  const Line* line = last_with_key(lines, key);
  return line != nullptr ? unescaped_value(line->value) : "";
}

bool DesktopEntry::is_true(std::string_view key) const {
  const std::string value(trim(get(key)));
  return value == "true" || value == "1";
}

std::string DesktopEntry::localised(const std::string& key, const std::string& locale) const {
  const std::string modifier = locale.substr(std::min(locale.find('@'), locale.size()));
  const std::string with_country = locale.substr(0, locale.find_first_of(".@"));
  const std::string language = with_country.substr(0, with_country.find('_'));
  for (const std::string& tag : {with_country + modifier, with_country, language + modifier, language}) {
    if (std::string text = get(std::string(key).append("[").append(tag).append("]")); !text.empty()) return text;
  }
  return get(key);
}

void DesktopEntry::add(const std::string& key, std::string_view value) {
  const auto header =
      std::find_if(lines.begin(), lines.end(), [](const Line& line) { return line.group == main_group; });
  if (header != lines.end())
    lines.insert(header + 1, {header->group, key, key + '=', escaped_value(value), header->end});
}

void DesktopEntry::remove(std::string_view key) {
  if (const Line* line = find(key)) lines.erase(lines.begin() + (line - lines.data()));
}

std::string unescaped_value(std::string_view written) {
  std::string text;
  for (std::size_t at = 0; at < written.size();) text += take_character(written, at);
  return text;
}

std::optional<std::vector<ExecWord>> exec_words(std::string_view written) {
  std::vector<ExecWord> words;
  char quote = 0;
  bool is_in_word = false;
  for (std::size_t at = 0; at < written.size();) {
    const std::size_t begin = at;
    const char letter = take_character(written, at);
    if (quote == 0 && is_among(letter, " \t\n")) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.push_back({"", begin, begin});
    is_in_word = true;
    std::string& text = words.back().text;
    if (quote == 0 ? is_among(letter, "\"'") : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (letter == '\\' && quote != '\'' && at < written.size()) {
      const char next = take_character(written, at);
      if (quote != 0 && !is_among(next, special_in_quotes)) text += letter;
      text += next;
    } else {
      text += letter;
    }
    words.back().end = at;
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

std::string exec_argument(std::string_view argument) {
  const bool needs_quotes = argument.empty() || argument.find_first_of(reserved_in_exec) != std::string_view::npos;
  std::string word;
  for (const char letter : argument) {
    if (is_among(letter, special_in_quotes)) word += '\\';
    word.append(letter == '%' ? 2 : 1, letter);
  }
  return escaped_value(needs_quotes ? '"' + word + '"' : word);
}

}  // namespace clslice::cli
