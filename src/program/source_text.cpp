#include "program/source_text.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace clslice {
namespace {

bool is_source_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_source_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == '\0'; }

bool is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_source_digit(letter) ||
         letter == '_' || letter == '$' || (letter & 0x80) != 0;
}

/// Past the string or character that starts at `at`. One that is not closed ends with its line, as in a skipped branch.
std::size_t end_of_literal(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::min(at, text.size());
}

/// Also spells the digraph of '#' in the usual way.
std::string without_comments(std::string_view source) {
  std::string text;
  text.reserve(source.size());
  for (std::size_t at = 0; at < source.size();) {
    const char letter = source[at];
    const char next = at + 1 < source.size() ? source[at + 1] : '\0';
    if (letter == '"' || letter == '\'') {
      const std::size_t end = end_of_literal(source, at);
      text += source.substr(at, end - at);
      at = end;
    } else if (letter == '/' && next == '/') {
      at = source.find_first_of("\r\n", at);
    } else if (letter == '/' && next == '*') {
      text += ' ';
      at = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else if (letter == '%' && next == ':') {
      text += '#';
      at += 2;
    } else {
      text += letter == '\r' ? '\n' : letter;
      ++at;
    }
  }
  return text;
}

/// Keeps braces balanced where each branch of an #if opens or closes a brace of its own, such as two alternative
/// headers for one loop.
class Branches {
 public:
  void note_code(std::string_view line) {
    if (open_.empty() || line.find_first_of("{}") == std::string_view::npos) return;
    for (const SourceToken& token : tokens_of(line)) depth_ += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
  }

  /// Returns the braces that undo the branch that `directive` ends, if it starts another.
  std::string note_directive(std::string_view directive) {
    directive = trim(directive);
    if (starts_with(directive, "if")) open_.push_back(depth_);
    if (open_.empty()) return {};
    if (starts_with(directive, "endif")) open_.pop_back();
    if (!starts_with(directive, "el")) return {};
    const std::ptrdiff_t excess = std::exchange(depth_, open_.back()) - open_.back();
    return excess > 0 ? std::string(static_cast<std::size_t>(excess), '}')
                      : std::string(static_cast<std::size_t>(-excess), '{');
  }

 private:
  std::ptrdiff_t depth_ = 0;
  std::vector<std::ptrdiff_t> open_;  // The depth at each #if that has not ended.
};

}  // namespace

bool SourceToken::is_name() const { return !text.empty() && is_in_word(text[0]) && !is_source_digit(text[0]); }

SourceText::SourceText(std::string_view source) {
  const std::string text = without_comments(spliced(without_byte_order_mark(source)));
  Branches branches;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    while (at < end && is_source_blank(text[at])) ++at;
    if (text[at] == '#') {
      code += branches.note_directive(directives.emplace_back(text.substr(at + 1, end - at - 1)));
    } else if (at < end) {
      code.append(text, at, end - at) += '\n';
      branches.note_code(std::string_view(text).substr(at, end - at));
    }
    at = end + 1;
  }
}

SourceTokens tokens_of(std::string_view text) {
  SourceTokens tokens;
  for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
    if (is_source_blank(text[at])) continue;
    if (text[at] == '"' || text[at] == '\'') {
      end = end_of_literal(text, at);
    } else if (is_in_word(text[at])) {
      const bool is_number = is_source_digit(text[at]);
      while (end < text.size() && (is_in_word(text[end]) || (is_number && text[end] == '.'))) ++end;
    } else if (text.compare(at, 2, "##") == 0) {
      end = at + 2;
    } else if (text.compare(at, 3, "...") == 0) {
      end = at + 3;
    }
    tokens.push_back({text.substr(at, end - at), at > 0 && is_source_blank(text[at - 1])});
  }
  return tokens;
}

}  // namespace clslice
