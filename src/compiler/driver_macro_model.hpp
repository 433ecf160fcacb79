#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "compiler/clang_run.hpp"
#include "facts/protocol.hpp"

namespace clslice {

/// Simulates the driver's own macros while a source is preprocessed. Conditionals see the macros that the Question
/// describes, and none of Clang's. Any other macro that they test is recorded as *open*, which means that the driver
/// must be asked about it. In code, these macros stay unexpanded.
class DriverMacroModel : public clang::PPCallbacks {
 public:
  /// The arguments must outlive it.
  DriverMacroModel(ClangRun& run, const std::map<std::string, DriverMacro>& settled, std::map<std::string, bool>& open);

  /// Must be the start of the preprocessor's predefined text.
  const std::string& definitions() const { return definitions_; }

  /// For each token that the preprocessor reads, those of directives too.
  void watch(const clang::Token& token);

  /// What to write for a token of the program that came out of one of definitions(). Unset for any other token.
  std::optional<std::string> unexpanded(const clang::Token& token) const;

  /// For a name in the program's code. Clang must know the versions there too, since it folds constants.
  void note_use(const clang::Token& name);

  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  using Place = clang::SourceLocation;
  using Definition = clang::MacroDefinition;
  void Defined(const clang::Token& name, const Definition&, clang::SourceRange) override { test(name, false); }
  void Ifdef(Place, const clang::Token& name, const Definition&) override { test(name, false); }
  void Ifndef(Place, const clang::Token& name, const Definition&) override { test(name, false); }
  void Elifdef(Place, const clang::Token& name, const Definition&) override { test(name, false); }
  void Elifndef(Place, const clang::Token& name, const Definition&) override { test(name, false); }
  void MacroUndefined(const clang::Token& name, const Definition&, const clang::MacroDirective*) override;

 private:
  void test(const clang::Token& name, bool needs_value);

  /// Where in definitions() something is spelled.
  std::optional<std::size_t> offset_of(Place place) const;

  ClangRun& run_;
  clang::Preprocessor& preprocessor_;
  const std::map<std::string, DriverMacro>& settled_;
  std::map<std::string, bool>& open_;
  std::string definitions_;
  std::map<std::size_t, std::string> name_by_body_;  ///< By the offset of the body's first token.
  std::set<std::string> undefined_;                  ///< By the source or its options.
  bool follows_defined_ = false;
};

/// A macro's value as an expression.
std::string value_text(const std::string& name, std::int64_t value);

}  // namespace clslice
