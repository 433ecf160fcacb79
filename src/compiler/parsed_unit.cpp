#include "compiler/parsed_unit.hpp"

#include <clang/Frontend/FrontendActions.h>

#include "compiler/driver_macro_model.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "embedded/opencl_c.hpp"
#include "embedded/opencl_c_base.hpp"

namespace clslice {
namespace {

/// The versions to try, the likeliest first. Drivers choose their own default, and are lax about the one asked for.
std::vector<int> likely_versions(const BuildOptions& options, const Question& question) {
  std::optional<std::int64_t> stated = options.version;
  const auto macro = question.macros.find("__OPENCL_C_VERSION__");
  if (macro != question.macros.end() && macro->second.value) stated = macro->second.value;
  switch (stated.value_or(0)) {
    case 100:
    case 110:
      return {110, 120};
    case 200:
    case 300:
      return {static_cast<int>(*stated), 120};
    default:
      return {120, 200};
  }
}

/// Whether inline assembly writes to a register of one of these kinds, as with "=v".
bool has_output_in(std::string_view text, std::string_view kinds) {
  for (std::size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    llvm::StringRef rest = text.substr(at + 1, 4);
    if (!rest.consume_front("=") && !rest.consume_front("+")) continue;
    rest.consume_front("&");
    if (rest.size() >= 2 && rest[1] == '"' && kinds.find(rest[0]) != std::string_view::npos) return true;
  }
  return false;
}

/// The dialects to try, the likeliest first. Only a vendor's own target knows its registers and built-ins.
std::vector<Dialect> likely_dialects(std::string_view text, const BuildOptions& options, const Question& question) {
  std::vector<const char*> targets;
  if (question.address_bits == 64 && (contains(text, "__builtin_amdgcn_") || has_output_in(text, "vsa"))) {
    targets.push_back("amdgcn-amd-amdhsa");
  } else if (contains(text, "__nvvm_") || has_output_in(text, "chlfd")) {
    targets.push_back(question.address_bits == 32 ? "nvptx-nvidia-nvcl" : "nvptx64-nvidia-nvcl");
  }
  targets.push_back(nullptr);
  std::vector<Dialect> dialects;
  for (const char* const target : targets) {
    for (const int version : likely_versions(options, question)) {
      dialects.push_back({version, question.address_bits, options.has_single_precision_constants, target});
    }
  }
  return dialects;
}

std::unique_ptr<ClangRun> parse_as(const std::string& text, const Dialect& dialect, const Question& question) {
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>();
  files->add("opencl-c-base.h", embedded::opencl_c_base);
  std::vector<std::string> arguments = {"-isystem", SourceFiles::memory_folder.str(), "-finclude-default-header"};
  arguments.emplace_back("-fgnu-keywords");  // NVIDIA's compiler takes `asm` without underscores.
  // Clang's table of built-in functions is far quicker than its header, but lacks some vendors' extensions.
  if (contains(text, "amd_") || contains(text, "intel_")) {
    files->add("opencl-c.h", embedded::opencl_c);
  } else {
    arguments.emplace_back("-fdeclare-opencl-builtins");
  }
  for (const auto& [name, macro] : question.macros) {
    // Clang's header tests the other macros, and must find them as Clang sets them.
    const bool is_clangs =
        starts_with(name, "cl_") || starts_with(name, "__opencl_c_") || name == "__OPENCL_C_VERSION__";
    if (macro.value && !is_clangs) arguments.push_back(fmt::format("-D{}={}", name, value_text(name, *macro.value)));
  }
  auto run = std::make_unique<ClangRun>(text, files, dialect, arguments, std::make_unique<clang::SyntaxOnlyAction>());
  run->execute();
  run->check();
  return run;
}

}  // namespace

ParsedUnit::ParsedUnit(FlatSource flat, const BuildOptions& options, const Question& question)
    : flat_(std::move(flat)), is_faithful_(!flat_.quotes_its_build) {
  std::exception_ptr first_error;
  for (const Dialect& dialect : likely_dialects(flat_.text, options, question)) {
    try {
      run_ = parse_as(flat_.text, dialect, question);
      break;
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (!run_) std::rethrow_exception(first_error);
  compare_with_language_macros();
}

void ParsedUnit::compare_with_language_macros() {
  const clang::Preprocessor& preprocessor = run_->compiler().getPreprocessor();
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  for (const auto& entry : preprocessor.macros()) {
    const clang::MacroInfo* const macro = preprocessor.getMacroInfo(entry.first);
    if (macro == nullptr || macro->isBuiltinMacro()) continue;
    const std::string name = entry.first->getName().str();
    if (flat_.used_option_macros.count(name) != 0 && !sources.isWrittenInBuiltinFile(macro->getDefinitionLoc()) &&
        !sources.isWrittenInCommandLineFile(macro->getDefinitionLoc())) {
      throw bad_input("its build options define {}, which the driver may define again", name);
    }
    if (flat_.stringized_words.count(name) != 0) is_faithful_ = false;
    if (!macro->isUsed()) continue;
    for (const clang::Token& token : macro->tokens()) {
      const clang::IdentifierInfo* const word = token.getIdentifierInfo();
      if (word != nullptr && macro->getParameterNum(word) < 0 && flat_.own_macros.count(word->getName().str()) != 0) {
        is_faithful_ = false;
      }
    }
  }
}

}  // namespace clslice
