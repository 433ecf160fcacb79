#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/parsed_unit.hpp"

namespace clslice {

/// A flat source as a list of its top-level declarations, with what each one refers to.
class Outline {
 public:
  /// The text from a declaration's first token to its semicolon, or to the end of its body.
  struct Item {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<const clang::Decl*> declarations;
    const clang::FunctionDecl* definition = nullptr;    ///< If it is a function with its body.
    std::vector<const clang::FunctionDecl*> functions;  ///< Each declaration of one, those inside a body too.
    std::vector<const clang::DeclRefExpr*> references;  ///< To functions.
    std::vector<const clang::CallExpr*> calls;
    std::set<const clang::Decl*> variables;  ///< Those of the program's scope whose names it holds.
    std::set<std::size_t> unseen_calls;      ///< The offsets of those in types and attributes, which `calls` lacks.
    bool has_loop_marks = false;             ///< Those of cl/resumable.h.
  };
  using Selection = std::set<std::size_t>;  ///< Indices of items.

  /// The unit must outlive it.
  explicit Outline(const ParsedUnit& unit);

  const ParsedUnit& unit() const { return unit_; }
  const std::vector<Item>& items() const { return items_; }
  std::string_view text() const { return unit_.flat().text; }
  std::string_view text(const Item& item) const { return text().substr(item.begin, item.end - item.begin); }

  /// The definition of each kernel, by name.
  const std::map<std::string, const clang::FunctionDecl*>& kernels() const { return kernels_; }

  /// The items that a program of this kernel alone must have. All types are among them.
  Selection needed_by(const clang::FunctionDecl& kernel) const;

  /// Where a token is written, or else where the language's macro that it comes from is. npos if not in the text.
  std::size_t offset_of(clang::SourceLocation place) const;

  /// The #line directive for text that goes on at this offset.
  std::string line_directive_at(std::size_t offset) const;

 private:
  void cut_into_items();
  Item* item_at(clang::SourceLocation place);

  const ParsedUnit& unit_;
  const clang::SourceManager& sources_;
  std::vector<Item> items_;
  std::map<std::string, const clang::FunctionDecl*> kernels_;
  std::multimap<const clang::Decl*, std::size_t> items_by_entity_;  ///< By canonical declaration.
  std::vector<std::size_t> always_needed_;
};

}  // namespace clslice
