#include "program/recipe.hpp"

#include <algorithm>

#include "core/fields.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// Whether a directive may read a file. No macro can make a directive, so the text decides it.
bool has_file_directive(std::string_view text) {
  for (const std::string_view word : {"include", "import", "embed"}) {
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      // What can precede a directive's name: '#', its digraph and trigraph, or the end of a comment.
      const std::string_view before = text.substr(0, text.find_last_not_of(" \t\f\v", at == 0 ? 0 : at - 1) + 1);
      const std::string_view end = before.substr(before.size() - std::min<std::size_t>(before.size(), 2));
      if (contains(end, "#") || end == "%:" || end == "?=" || end == "*/") return true;
    }
  }
  return false;
}

/// Whether one of `words` stands in any source, header or option.
bool has_word(const Recipe& recipe, std::initializer_list<std::string_view> words) {
  for (const Recipe::Unit& unit : recipe.units) {
    std::string text = unit.options + '\n' + spliced(unit.source);
    for (const auto& header : unit.headers) text += spliced(header.second);
    for (const std::string_view word : words) {
      if (contains(text, word)) return true;
    }
  }
  return false;
}

/// Whether the text may use the result of an atomic. A call that is a statement on a line of its own does not.
bool may_read_atomics(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  for (std::size_t at = text.find("atom"); at != std::string_view::npos; at = text.find("atom", at + 1)) {
    const std::size_t start = text.rfind('\n', at) + 1;
    const std::string_view line = trim(text.substr(start, text.find('\n', at) - start));
    const std::size_t before = at == 0 ? std::string_view::npos : text.find_last_not_of(blanks, at - 1);
    const bool is_statement = before < start && contains(";{}", text.substr(before, 1)) && line.back() == ';' &&
                              std::count(line.begin(), line.end(), '(') == std::count(line.begin(), line.end(), ')');
    if (!is_statement) return true;
  }
  return false;
}

bool is_modern_unit(const Recipe::Unit& unit) {
  const std::string options = lower_case(unit.options);
  const std::size_t last = options.rfind("-cl-std=");
  return last != std::string::npos && !starts_with(std::string_view(options).substr(last), "-cl-std=cl1");
}

}  // namespace

bool Recipe::may_change() const {
  const auto reads_files = [](const Unit& unit) {
    return contains(unit.options, "-include") || contains(unit.options, "-imacros") ||
           has_file_directive(spliced(unit.source));
  };
  return std::any_of(units.begin(), units.end(), reads_files) ||
         has_word(*this, {"__has_include", "__DATE__", "__TIME__", "__TIMESTAMP__"});
}

bool Recipe::allows_non_uniform_groups() const {
  return std::all_of(units.begin(), units.end(), [](const Unit& unit) {
    return contains(unit.options, "-cl-arm-non-uniform-work-group-size") ||
           (is_modern_unit(unit) && !contains(unit.options, "-cl-uniform-work-group-size"));
  });
}

bool Recipe::may_wait_across_groups() const {
  const auto reads_atomics = [](const Unit& unit) {
    return may_read_atomics(unit.options + '\n' + spliced(unit.source));
  };
  return may_change() || has_word(*this, {"volatile", "_fence", "GLOBAL_MEM_FENCE", "asm"}) ||
         std::any_of(units.begin(), units.end(), reads_atomics);
}

bool Recipe::has_marked_loops() const { return has_word(*this, {"CLSLICE_RESUMABLE", "resumable.h"}); }

std::string Recipe::serialize() const {
  std::vector<std::string> fields = {link_options ? "link" : "build", link_options.value_or("")};
  for (const Unit& unit : units) {
    std::vector<std::string> parts = {unit.source, unit.options};
    for (const auto& [name, text] : unit.headers) parts.insert(parts.end(), {name, text});
    fields.push_back(join_fields(parts));
  }
  return join_fields(fields);
}

std::optional<Recipe> Recipe::deserialize(std::string_view bytes) {
  const std::vector<std::string> fields = split_fields(bytes);
  if (fields.size() < 3 || !(fields[0] == "link" || (fields[0] == "build" && fields.size() == 3))) return std::nullopt;
  Recipe recipe;
  if (fields[0] == "link") recipe.link_options = fields[1];
  for (std::size_t i = 2; i < fields.size(); ++i) {
    const std::vector<std::string> parts = split_fields(fields[i]);
    if (parts.empty() || parts.size() % 2 != 0) return std::nullopt;
    Unit& unit = recipe.units.emplace_back(Unit{parts[0], parts[1], {}});
    for (std::size_t at = 2; at < parts.size(); at += 2) unit.headers.emplace_back(parts[at], parts[at + 1]);
  }
  return recipe;
}

}  // namespace clslice
