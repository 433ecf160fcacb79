#include "compiler/driver_macro_model.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace clslice {

std::string value_text(const std::string& name, std::int64_t value) {
  if (value >= 0) return std::to_string(value);
  // An upper limit that seems negative is one of an unsigned type.
  if (llvm::StringRef(name).rtrim('_').take_back(4) == "_MAX") {
    return fmt::format("{}UL", static_cast<std::uint64_t>(value));
  }
  return fmt::format("(-{} - 1)", -(value + 1));
}

DriverMacroModel::DriverMacroModel(ClangRun& run, const std::map<std::string, DriverMacro>& settled,
                                   std::map<std::string, bool>& open)
    : run_(run), preprocessor_(run.compiler().getPreprocessor()), settled_(settled), open_(open) {
  for (const auto& [name, macro] : settled) {
    const bool is_built_in = preprocessor_.isMacroDefined(name);
    if (is_built_in && !macro.is_defined) definitions_ += fmt::format("#undef {}\n", name);
    if (is_built_in || !macro.is_defined) continue;
    definitions_ += fmt::format("#define {} ", name);
    name_by_body_[definitions_.size()] = name;
    definitions_ += (macro.value ? value_text(name, *macro.value) : name) + '\n';
  }
}

std::optional<std::size_t> DriverMacroModel::offset_of(Place place) const {
  const auto [file, offset] = preprocessor_.getSourceManager().getDecomposedSpellingLoc(place);
  if (file != preprocessor_.getPredefinesFileID() || offset >= definitions_.size()) return std::nullopt;
  return offset;
}

std::optional<std::string> DriverMacroModel::unexpanded(const clang::Token& token) const {
  const std::optional<std::size_t> offset = offset_of(token.getLocation());
  if (!offset) return std::nullopt;
  const auto found = name_by_body_.find(*offset);
  return found == name_by_body_.end() ? "" : found->second;
}

void DriverMacroModel::watch(const clang::Token& token) {
  if (token.isAnnotation() || token.isOneOf(clang::tok::raw_identifier, clang::tok::l_paren)) return;
  const clang::IdentifierInfo* const name = token.getIdentifierInfo();
  const bool is_operand = std::exchange(follows_defined_, name != nullptr && name->isStr("defined"));
  if (name == nullptr || is_operand || follows_defined_) return;

  // It may bring back a macro of the driver's.
  if (name->isStr("pop_macro")) undefined_.clear();
  if (preprocessor_.isParsingIfOrElifDirective() && !token.isOneOf(clang::tok::kw_true, clang::tok::kw_false)) {
    test(token, true);
  }
}

void DriverMacroModel::note_use(const clang::Token& name) {
  const llvm::StringRef text = name.getIdentifierInfo()->getName();
  if (text == "__OPENCL_VERSION__" || text == "__OPENCL_C_VERSION__") test(name, true);
}

void DriverMacroModel::MacroUndefined(const clang::Token& name, const Definition& /*definition*/,
                                      const clang::MacroDirective* /*directive*/) {
  undefined_.insert(name.getIdentifierInfo()->getName().str());
}

void DriverMacroModel::test(const clang::Token& name, bool needs_value) {
  const std::string text = name.getIdentifierInfo()->getName().str();
  const clang::MacroInfo* const macro = preprocessor_.getMacroInfo(name.getIdentifierInfo());
  const bool is_built_in = macro != nullptr && macro->isBuiltinMacro();
  const bool is_the_programs =
      macro == nullptr ? undefined_.count(text) != 0 : !is_built_in && !offset_of(macro->getDefinitionLoc());
  if (is_the_programs || (is_built_in && needs_value)) return;

  const auto found = settled_.find(text);
  if (found != settled_.end() && (!needs_value || !found->second.is_defined || found->second.value)) return;
  open_[text] |= needs_value;
  // Unlike other open macros, this one has been assumed to be defined.
  if (is_built_in) run_.refuse(name.getLocation(), fmt::format("only the driver can say whether it has {}", text));
}

}  // namespace clslice
