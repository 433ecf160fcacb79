#include "compiler/suspend/function_text.hpp"

#include <clang/AST/Attr.h>
#include <clang/Lex/Lexer.h>

#include "compiler/analysis/patterns.hpp"
#include "compiler/suspend/refusal.hpp"
#include "core/text.hpp"

namespace clslice::suspend {
namespace {

/// The last of these is used by CLBlast's own preprocessor.
bool is_hint(std::string_view pragma) {
  return contains(pragma, "unroll") || starts_with(pragma, "#pragma clang loop") ||
         contains(pragma, "promote_to_registers");
}

}  // namespace

FunctionText::FunctionText(const Outline& outline, const Outline::Item& item) : outline_(outline), item_(item) {
  for (const clang::ParmVarDecl* parameter : item.definition->parameters()) note_declaration(*parameter, item.end);
  find_names(item.definition->getBody(), item.end);
  scan_tokens();
}

Span FunctionText::span_of(clang::SourceRange range) const {
  const clang::ASTContext& unit = outline_.unit().tree();
  const clang::CharSourceRange characters = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(range), unit.getSourceManager(), unit.getLangOpts());
  Span span{outline_.offset_of(characters.getBegin()), outline_.offset_of(characters.getEnd())};
  if (characters.isInvalid() || span.begin < item_.begin || span.end > item_.end)
    throw Refusal("code that is partly inside one of the language's macros", range.getBegin());
  // Clang's range for (float4)(x), and for all that ends in one, lacks the last parenthesis.
  const int depth = std::prev(depths_.upper_bound(span.begin))->second;
  for (auto last = std::prev(depths_.upper_bound(span.end)); last->second > depth && ++last != depths_.end();)
    span.end = last->first;
  return span;
}

Span FunctionText::span_of(const clang::Stmt& statement) const {
  const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(&statement);
  if (hinted == nullptr) return span_of(statement.getSourceRange());
  Span span = span_of(*hinted->getSubStmt());
  for (const clang::Attr* hint : hinted->getAttrs()) {
    // A pragma comes with the line end in front of it.
    const char* start = llvm::isa<clang::LoopHintAttr>(hint) ? "\n#" : "__attribute__";
    span.begin = std::min(span.begin, outline_.text().rfind(start, outline_.offset_of(hint->getLocation())));
  }
  if (span.begin < item_.begin) throw Refusal("an attribute of a statement", statement.getBeginLoc());
  return span;
}

Span FunctionText::with_semicolon(Span span) const {
  const auto found = semicolons_.find(span.end);
  return {span.begin, found != semicolons_.end() ? found->second : span.end};
}

Span FunctionText::semicolon_of(const clang::ReturnStmt& statement) const {
  const auto found = semicolons_.find(span_of(statement).end);
  if (found == semicolons_.end()) throw Refusal("a return that is partly inside a macro", statement.getReturnLoc());
  return {found->second - 1, found->second};
}

void FunctionText::note_declaration(const clang::Decl& declaration, std::size_t scope_end) {
  const std::size_t offset = outline_.offset_of(declaration.getLocation());
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  if (variable != nullptr && variable->getIdentifier() != nullptr) {
    names_[offset] = variable;
    variables_.push_back({variable, {offset, scope_end}});
    return;
  }
  other_names_.insert(offset);
  if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration)) {
    for (const clang::Decl* member : tag->decls()) note_declaration(*member, scope_end);
  }
}

void FunctionText::find_names(const clang::Stmt* statement, std::size_t scope_end) {
  if (statement == nullptr) return;
  if (llvm::isa<clang::CompoundStmt, clang::ForStmt>(statement)) {
    scope_end = outline_.offset_of(statement->getEndLoc()) + 1;
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls()) note_declaration(*declaration, scope_end);
  } else if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(statement)) {
    names_[outline_.offset_of(label->getIdentLoc())] = label->getDecl();
  } else if (const auto* jump = llvm::dyn_cast<clang::GotoStmt>(statement)) {
    names_[outline_.offset_of(jump->getLabelLoc())] = jump->getLabel();
  } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    const std::size_t offset = outline_.offset_of(reference->getLocation());
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
    if (variable != nullptr && variable->isLocalVarDeclOrParm()) names_[offset] = variable;
    other_names_.insert(offset);
  } else if (llvm::isa<clang::PredefinedExpr>(statement)) {
    throw Refusal("a use of __func__", statement->getBeginLoc());
  }
  for (const clang::Stmt* child : statement->children()) find_names(child, scope_end);
}

// The tree's statements do not lead to the names in types and pragmas, nor to some uses of samplers.
void FunctionText::resolve_by_scope(llvm::StringRef word, std::size_t offset) {
  if (names_.count(offset) != 0 || other_names_.count(offset) != 0) return;
  for (const auto& [variable, scope] : variables_) {
    if (scope.begin < offset && offset < scope.end && variable->getName() == word) names_[offset] = variable;
  }
}

void FunctionText::scan_tokens() {
  const clang::ASTContext& unit = outline_.unit().tree();
  const clang::SourceManager& sources = unit.getSourceManager();
  const llvm::StringRef file = sources.getBufferData(sources.getMainFileID());
  clang::Lexer lexer(sources.getLocForStartOfFile(sources.getMainFileID()), unit.getLangOpts(), file.begin(),
                     file.begin() + item_.begin, file.end());
  std::string_view before;
  std::size_t code_end = 0;
  bool is_in_directive = false;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const std::size_t offset = sources.getFileOffset(token.getLocation());
    if (offset >= item_.end) break;
    if (token.isAtStartOfLine()) is_in_directive = token.is(clang::tok::hash);
    if (!is_in_directive && token.isOneOf(clang::tok::l_paren, clang::tok::r_paren))
      depths_.emplace(offset + 1, depths_.rbegin()->second + (token.is(clang::tok::l_paren) ? 1 : -1));
    if (token.is(clang::tok::semi)) semicolons_[code_end] = offset + 1;
    if (!is_in_directive && token.is(clang::tok::raw_identifier)) words_.insert(token.getRawIdentifier());
    if (!is_in_directive) code_end = offset + token.getLength();
    if (token.is(clang::tok::hash)) {
      // Any other pragma would reach the functions that are inlined after it, or be lost.
      const std::string_view line = text({offset, outline_.text().find('\n', offset)});
      if (starts_with(line, "#pragma") && !is_hint(line))
        throw Refusal(std::string(line) + " inside a function", token.getLocation());
    }
    if (token.is(clang::tok::raw_identifier) && !matches_any(before, ". -> # pragma undef struct union enum"))
      resolve_by_scope(token.getRawIdentifier(), offset);
    before = text({offset, offset + token.getLength()});
  }
}

}  // namespace clslice::suspend
