#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>

#include "compiler/twin/outline.hpp"

namespace clslice::suspend {

/// A range of offsets in the flat source.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Where things stand in the text of one function. Its members throw Refusal.
class FunctionText {
 public:
  /// The outline must outlive it.
  FunctionText(const Outline& outline, const Outline::Item& item);

  const Outline::Item& item() const { return item_; }
  std::string_view text(Span span) const { return outline_.text().substr(span.begin, span.end - span.begin); }

  Span span_of(clang::SourceRange range) const;

  /// With the pragma in front of it, if it has one. Its semicolon may be left out.
  Span span_of(const clang::Stmt& statement) const;

  /// It is one token longer if that token is a semicolon.
  Span with_semicolon(Span span) const;
  Span semicolon_of(const clang::ReturnStmt& statement) const;

  bool has_word(llvm::StringRef word) const { return words_.contains(word); }

  /// Each place where one of the function's variables or labels is named, by its offset.
  const std::map<std::size_t, const clang::NamedDecl*>& names() const { return names_; }

 private:
  struct Scoped {
    const clang::VarDecl* variable;
    Span scope;
  };

  void find_names(const clang::Stmt* statement, std::size_t scope_end);
  void note_declaration(const clang::Decl& declaration, std::size_t scope_end);
  void scan_tokens();
  void resolve_by_scope(llvm::StringRef word, std::size_t offset);

  const Outline& outline_;
  const Outline::Item& item_;
  std::map<std::size_t, const clang::NamedDecl*> names_;
  std::set<std::size_t> other_names_;
  llvm::StringSet<> words_;
  std::map<std::size_t, int> depths_{{0, 0}};  // How many parentheses are open, from the end of each parenthesis on.
  std::vector<Scoped> variables_;              // In the order of their declarations.
  std::map<std::size_t, std::size_t> semicolons_;  // The end of each, by the end of the token in front of it.
};

}  // namespace clslice::suspend
