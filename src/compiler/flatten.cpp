#include "compiler/flatten.hpp"

#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/TokenConcatenation.h>

#include "compiler/clang_run.hpp"
#include "compiler/driver_macro_model.hpp"
#include "compiler/flat_writer.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

constexpr std::size_t most_flat_mib = 16;

/// Writes out the tokens that the preprocessor gives, and the directives that the driver must still see.
class Flattener : public clang::PPCallbacks {
 public:
  Flattener(ClangRun& run, DriverMacroModel& driver_macros)
      : run_(run),
        preprocessor_(run.compiler().getPreprocessor()),
        sources_(preprocessor_.getSourceManager()),
        driver_macros_(driver_macros) {}

  FlatSource run() {
    const clang::TokenConcatenation concatenation(preprocessor_);
    clang::Token before_last{};
    clang::Token last{};
    clang::Token token{};
    preprocessor_.EnterMainSourceFile();
    for (preprocessor_.Lex(token); token.isNot(clang::tok::eof); preprocessor_.Lex(token)) {
      if (token.isAnnotation()) continue;
      if (token.is(clang::tok::hash)) run_.refuse(token.getLocation(), "a stray '#'");
      const clang::PresumedLoc place = sources_.getPresumedLoc(token.getLocation());
      if (writer_.move_to(user_file_name(place.getFilename()), place.getLine())) {
        writer_.append(std::string(std::min(place.getColumn() - 1, deepest_indent), ' '));
      } else if (token.hasLeadingSpace() || token.isAtStartOfLine() || driver_macros_.unexpanded(token) ||
                 driver_macros_.unexpanded(last) || concatenation.AvoidConcat(before_last, last, token)) {
        writer_.append(" ");
      }
      writer_.append(spelling(token));
      before_last = std::exchange(last, token);
      if (writer_.size() > most_flat_mib << 20U) throw bad_input("it expands to over {} MiB", most_flat_mib);
    }
    flat_.text = writer_.finish();
    return std::move(flat_);
  }

  /// `token` is the pragma's first, after the `prefix` of its namespace.
  void copy_pragma(clang::SourceLocation start, std::string_view prefix, clang::Token& token) {
    // The standard's pragmas are not subject to macros, and those for loops are.
    const std::string first = token.is(clang::tok::eod) ? "" : preprocessor_.getSpelling(token);
    const bool expands = first != "OPENCL" && first != "STDC";
    std::string text = fmt::format("#pragma{}{}", prefix.empty() ? "" : " ", prefix);
    while (token.isNot(clang::tok::eod)) {
      text += ' ' + spelling(token);
      if (expands) {
        preprocessor_.Lex(token);
      } else {
        preprocessor_.LexUnexpandedToken(token);
      }
    }
    write_directive(start, text);
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) override {
    if (!driver_macros_.unexpanded(name)) flat_.own_macros.insert(preprocessor_.getSpelling(name));
  }

  // The driver may have a macro of that name. The options take effect before its header does.
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      const clang::MacroDirective* /*directive*/) override {
    if (!is_predefined(name.getLocation())) {
      write_directive(name.getLocation(), "#undef " + preprocessor_.getSpelling(name));
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    const clang::MacroInfo& macro = *definition.getMacroInfo();
    const std::string_view text = name.getIdentifierInfo()->getName();
    if (!macro.isBuiltinMacro()) {
      if (is_predefined(macro.getDefinitionLoc()) && flat_.own_macros.count(std::string(text)) != 0) {
        flat_.used_option_macros.emplace(text);
      }
    } else if (text == "__DATE__" || starts_with(text, "__TIME") || contains(text, "_FILE_")) {
      flat_.quotes_its_build = true;
    } else if (starts_with(text, "__is_") || (starts_with(text, "__has_") && !starts_with(text, "__has_include"))) {
      run_.refuse(name.getLocation(), fmt::format("only the driver can answer {}", text));
    }
  }

 private:
  static constexpr unsigned deepest_indent = 40;

  bool is_predefined(clang::SourceLocation place) const {
    return sources_.getFileID(place) == preprocessor_.getPredefinesFileID();
  }

  std::string spelling(const clang::Token& token) {
    if (token.is(clang::tok::identifier)) driver_macros_.note_use(token);
    if (std::optional<std::string> name = driver_macros_.unexpanded(token)) return std::move(*name);
    std::string text = preprocessor_.getSpelling(token);
    if (token.is(clang::tok::string_literal) &&
        sources_.isWrittenInScratchSpace(sources_.getSpellingLoc(token.getLocation()))) {
      for (std::string& word : split(text, " \"\\()[]{}<>=!+-*/%&|^~?:;,.")) {
        flat_.stringized_words.insert(std::move(word));
      }
    }
    return text;
  }

  void write_directive(clang::SourceLocation start, std::string_view text) {
    const clang::PresumedLoc place = sources_.getPresumedLoc(start);
    writer_.directive(user_file_name(place.getFilename()), place.getLine(), text);
  }

  ClangRun& run_;
  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  DriverMacroModel& driver_macros_;
  FlatWriter writer_;
  FlatSource flat_;
};

/// Takes each pragma of one namespace that the preprocessor does not act on itself.
class PragmaCopier : public clang::PragmaHandler {
 public:
  PragmaCopier(Flattener& flattener, std::string_view prefix) : flattener_(flattener), prefix_(prefix) {}

  void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer introducer,
                    clang::Token& first) override {
    flattener_.copy_pragma(introducer.Loc, prefix_, first);
  }

 private:
  Flattener& flattener_;
  std::string_view prefix_;
};

std::string directives_of(const BuildOptions& options) {
  std::string text;
  // The blank line is for a body that ends in a backslash.
  for (const auto& [name, body] : options.macros) {
    text += body ? fmt::format("#define {} {}\n\n", name, *body) : fmt::format("#undef {}\n", name);
  }
  for (const std::string& file : options.included_files) text += fmt::format("#include \"{}\"\n", file);
  return text;
}

}  // namespace

FlatSource flatten(const Question& question, const Recipe::Unit& unit, const BuildOptions& options,
                   std::map<std::string, bool>& open_macros, FileDigests& files) {
  const auto source_files = llvm::makeIntrusiveRefCnt<SourceFiles>();
  source_files->allow_disk(question.working_folder, options.include_folders, files);
  for (const auto& [name, text] : unit.headers) source_files->add(name, text);
  std::vector<std::string> arguments = {"-I", SourceFiles::memory_folder.str()};
  for (const std::string& folder : options.include_folders) arguments.insert(arguments.end(), {"-I", folder});
  arguments.insert(arguments.end(), {"-I", "."});
  ClangRun run(unit.source, source_files, Dialect{}, arguments, std::make_unique<clang::PreprocessOnlyAction>());

  // The preprocessor owns its callbacks and handlers.
  clang::Preprocessor& preprocessor = run.compiler().getPreprocessor();
  auto owned_macros = std::make_unique<DriverMacroModel>(run, question.macros, open_macros);
  DriverMacroModel& driver_macros = *owned_macros;
  auto owned_flattener = std::make_unique<Flattener>(run, driver_macros);
  Flattener& flattener = *owned_flattener;
  preprocessor.addPPCallbacks(std::move(owned_macros));
  preprocessor.addPPCallbacks(std::move(owned_flattener));
  for (const char* const prefix : {"", "GCC", "clang"}) {
    preprocessor.AddPragmaHandler(prefix, std::make_unique<PragmaCopier>(flattener, prefix).release());
  }
  preprocessor.setPredefines(driver_macros.definitions() + directives_of(options));
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&](const clang::Token& token) { driver_macros.watch(token); });

  FlatSource flat = flattener.run();
  if (!source_files->doubt().empty()) throw bad_input("{}", source_files->doubt());
  run.check();
  return flat;
}

}  // namespace clslice
