#pragma once

#include <memory>

#include "compiler/clang_run.hpp"
#include "compiler/flatten.hpp"

namespace clslice {

/// A flat source and its syntax tree.
class ParsedUnit {
 public:
  /// Throws an Error with the first fault.
  ParsedUnit(FlatSource flat, const BuildOptions& options, const Question& question);

  const FlatSource& flat() const { return flat_; }
  clang::ASTContext& tree() const { return run_->compiler().getASTContext(); }

  /// Whether the driver would compile the flat text to the same code as the original.
  bool is_faithful() const { return is_faithful_; }

 private:
  void compare_with_language_macros();

  FlatSource flat_;
  std::unique_ptr<ClangRun> run_;
  bool is_faithful_ = true;
};

}  // namespace clslice
