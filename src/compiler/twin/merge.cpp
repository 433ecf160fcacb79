#include "compiler/twin/merge.hpp"

#include <clang/AST/Attr.h>

#include "compiler/twin/excerpt.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

/// The directives whose effect could carry over from one unit into the next.
std::vector<std::string> far_reaching_directives(std::string_view text) {
  std::vector<std::string> lines = split(text, "\n");
  llvm::erase_if(lines, [](const std::string& line) {
    const bool is_harmless = starts_with(line, "#line") || starts_with(line, "#pragma unroll") ||
                             starts_with(line, "#pragma nounroll") || starts_with(line, "#pragma clang loop") ||
                             (starts_with(line, "#pragma OPENCL EXTENSION") && contains(line, ": enable"));
    return line.front() != '#' || is_harmless;
  });
  return lines;
}

/// Such a directive changes nothing if it only sets the contraction, and every unit starts with it.
bool agree_on_directives(const std::vector<Outline>& units) {
  const std::vector<std::string> common = far_reaching_directives(units.front().text());
  const auto starts_with_common = [&](const Outline& unit) {
    const std::string_view head =
        unit.text().substr(0, unit.items().empty() ? unit.text().size() : unit.items()[0].begin);
    return far_reaching_directives(head) == common && far_reaching_directives(unit.text()) == common;
  };
  return llvm::all_of(common,
                      [](const std::string& line) { return starts_with(line, "#pragma OPENCL FP_CONTRACT"); }) &&
         llvm::all_of(units, starts_with_common);
}

/// The text without its file names and line numbers, so that it is the same wherever a header was included from.
std::string without_places(std::string_view text) {
  std::string result;
  for (const std::string& line : split(text, "\n")) {
    if (!starts_with(line, "#line")) result.append(trim(line)) += '\n';
  }
  return result;
}

using TextsByName = std::multimap<std::string, std::string>;

/// Whether a call to a built-in or an overload would see declarations from earlier units that its own lacks.
bool sees_new_overloads(const Outline& unit, const std::set<std::string>& own_texts, const TextsByName& earlier) {
  for (const Outline::Item& item : unit.items()) {
    for (const clang::DeclRefExpr* const reference : item.references) {
      const clang::ValueDecl& target = *reference->getDecl();
      if (!target.isImplicit() && !target.hasAttr<clang::OverloadableAttr>()) continue;
      const auto [first, last] = earlier.equal_range(target.getNameAsString());
      if (std::any_of(first, last, [&](const auto& entry) { return own_texts.count(entry.second) == 0; })) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<FlatSource> merge_units(const std::vector<Outline>& units) {
  if (!agree_on_directives(units)) return std::nullopt;
  FlatSource merged;
  merged.text = "\n";  // Directives are found by the line end before them.
  std::set<std::string> earlier_texts;
  TextsByName earlier_functions;
  for (const Outline& unit : units) {
    std::set<std::string> own_texts;
    TextsByName own_functions;
    Outline::Selection fresh;
    for (std::size_t index = 0; index < unit.items().size(); ++index) {
      const Outline::Item& item = unit.items()[index];
      const std::string& text = *own_texts.insert(without_places(unit.text(item))).first;
      if (earlier_texts.count(text) == 0) fresh.insert(index);
      for (const clang::FunctionDecl* const function : item.functions) {
        own_functions.emplace(function->getNameAsString(), text);
      }
    }
    if (sees_new_overloads(unit, own_texts, earlier_functions)) return std::nullopt;
    merged.text += Excerpt(unit, std::move(fresh)).text();
    earlier_texts.merge(own_texts);
    earlier_functions.merge(own_functions);
  }
  return merged;
}

}  // namespace clslice
