#include "compiler/clang_run.hpp"

#include <clang/Basic/SourceManager.h>

#include "compiler/analysis/analysis.hpp"
#include "core/errors.hpp"

namespace clslice {

std::string user_file_name(llvm::StringRef name) {
  if (!name.consume_front(SourceFiles::memory_folder)) name.consume_front("./");
  return name.str();
}

ClangRun::ClangRun(llvm::StringRef source, llvm::IntrusiveRefCntPtr<SourceFiles> files, const Dialect& dialect,
                   const std::vector<std::string>& more_arguments, std::unique_ptr<clang::FrontendAction> action)
    : action_(std::move(action)) {
  files->add(own_source_name, source);
  const std::string standard = fmt::format("-cl-std=CL{}.{}", dialect.version / 100, dialect.version / 10 % 10);
  const std::string input = (SourceFiles::memory_folder + own_source_name).str();
  // SPIR is the target with every extension. Converting a string to an integer is made an error, since it reveals a
  // misread -D option.
  std::vector<const char*> arguments = {"-triple", dialect.address_bits == 32 ? "spir" : "spir64", "-xcl"};
  if (dialect.vendor_target != nullptr) arguments = {"-triple", dialect.vendor_target, "-cl-ext=+all", "-xcl"};
  arguments.insert(arguments.end(), {standard.c_str(), input.c_str(), "-nostdsysteminc", "-nobuiltininc"});
  arguments.insert(arguments.end(), {"-Wno-everything", "-Werror=int-conversion", "-fno-spell-checking"});
  arguments.push_back("-disable-pragma-debug-crash");
  if (dialect.has_single_precision_constants) arguments.push_back("-cl-single-precision-constant");
  for (const std::string& argument : more_arguments) arguments.push_back(argument.c_str());

  // The second set of diagnostics follows the options that the first has helped to read.
  compiler_.createDiagnostics(this, /*ShouldOwnClient=*/false);
  clang::CompilerInvocation::CreateFromArgs(compiler_.getInvocation(), arguments, compiler_.getDiagnostics());
  check();
  compiler_.createDiagnostics(this, /*ShouldOwnClient=*/false);
  compiler_.createFileManager(std::move(files));
  if (!compiler_.createTarget() || !action_->BeginSourceFile(compiler_, compiler_.getFrontendOpts().Inputs.front())) {
    throw bad_input("Clang did not start: {}", first_error_);
  }
}

ClangRun::~ClangRun() { action_->EndSourceFile(); }

void ClangRun::execute() {
  if (llvm::Error error = action_->Execute()) refuse({}, llvm::toString(std::move(error)));
}

void ClangRun::refuse(clang::SourceLocation place, llvm::StringRef reason) {
  if (!first_error_.empty()) return;
  first_error_ = reason.str();
  if (place.isInvalid()) return;
  const clang::PresumedLoc presumed = compiler_.getSourceManager().getPresumedLoc(place);
  if (presumed.isInvalid()) return;
  const std::string file = user_file_name(presumed.getFilename());
  if (file == "<built-in>") {
    first_error_ = fmt::format("in its build options: {}", first_error_);
  } else {
    first_error_ =
        fmt::format("line {}{}: {}", presumed.getLine(), file == own_source_name ? "" : " of " + file, first_error_);
  }
}

void ClangRun::check() const {
  if (!first_error_.empty()) throw bad_input("{}", first_error_);
}

void ClangRun::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
  if (level < clang::DiagnosticsEngine::Error) return;
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  refuse(diagnostic.getLocation(), message);
}

}  // namespace clslice
