#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>

#include <memory>
#include <string>
#include <vector>

#include "compiler/source_files.hpp"

namespace clslice {

/// How OpenCL C is read.
struct Dialect {
  int version = 120;  ///< As __OPENCL_C_VERSION__ gives it.
  unsigned address_bits = 64;
  bool has_single_precision_constants = false;
  const char* vendor_target = nullptr;  ///< A triple, in place of SPIR's.
};

/// A file's name as the user knows it.
std::string user_file_name(llvm::StringRef name);

/// Clang, set up for one source and ready to read its first token. It prints nothing, and keeps its first error.
class ClangRun : private clang::DiagnosticConsumer {
 public:
  ClangRun(llvm::StringRef source, llvm::IntrusiveRefCntPtr<SourceFiles> files, const Dialect& dialect,
           const std::vector<std::string>& more_arguments, std::unique_ptr<clang::FrontendAction> action);
  ~ClangRun() override;

  clang::CompilerInstance& compiler() { return compiler_; }
  void execute();

  /// Counts as an error of Clang's.
  void refuse(clang::SourceLocation place, llvm::StringRef reason);

  /// Throws the first error, with its line.
  void check() const;

 private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

  std::string first_error_;
  clang::CompilerInstance compiler_;
  std::unique_ptr<clang::FrontendAction> action_;
};

}  // namespace clslice
