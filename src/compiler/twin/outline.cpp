#include "compiler/twin/outline.hpp"

#include <clang/AST/Attr.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>

#include "compiler/flat_writer.hpp"

namespace clslice {
namespace {

// Clang's RecursiveASTVisitor would also visit types and attributes, but it takes as long to compile as a third of this
// program. Item::unseen_calls catches what this walk misses.
void note_statement(const clang::Stmt* statement, Outline::Item& item) {
  if (statement == nullptr) return;
  if (const auto* const call = llvm::dyn_cast<clang::CallExpr>(statement)) {
    item.calls.push_back(call);
  } else if (const auto* const reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    if (llvm::isa<clang::FunctionDecl>(reference->getDecl())) item.references.push_back(reference);
  } else if (const auto* const label = llvm::dyn_cast<clang::LabelStmt>(statement)) {
    item.has_loop_marks |= std::string_view(label->getName()) == "clslice_suspend_must_follow_the_loop";
  } else if (const auto* const declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* const declaration : declarations->decls()) {
      if (const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
        item.functions.push_back(function);
    }
  }
  for (const clang::Stmt* const child : statement->children()) note_statement(child, item);
}

const clang::FunctionDecl* as_definition(const clang::Decl* declaration) {
  const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
  return function != nullptr && function->doesThisDeclarationHaveABody() ? function : nullptr;
}

}  // namespace

Outline::Outline(const ParsedUnit& unit) : unit_(unit), sources_(unit.tree().getSourceManager()) {
  cut_into_items();
  for (clang::Decl* const declaration : unit.tree().getTranslationUnitDecl()->decls()) {
    Item* const item = declaration->isImplicit() ? nullptr : item_at(declaration->getLocation());
    if (item == nullptr) continue;
    const auto index = static_cast<std::size_t>(item - items_.data());
    item->declarations.push_back(declaration);
    if (const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
      item->functions.push_back(function);
    if (const auto* const variable = llvm::dyn_cast<clang::VarDecl>(declaration))
      note_statement(variable->getInit(), *item);
    if (llvm::isa<clang::FunctionDecl, clang::VarDecl>(declaration)) {
      items_by_entity_.emplace(declaration->getCanonicalDecl(), index);
    } else if (!llvm::isa<clang::EmptyDecl>(declaration)) {
      always_needed_.push_back(index);
    }
    if (const clang::FunctionDecl* const function = as_definition(declaration)) {
      item->definition = function;
      note_statement(function->getBody(), *item);
      if (function->hasAttr<clang::OpenCLKernelAttr>()) kernels_[function->getNameAsString()] = function;
    }
  }
  for (Item& item : items_) {
    for (const clang::FunctionDecl* const function : item.functions)
      item.unseen_calls.erase(offset_of(function->getLocation()));
    for (const clang::DeclRefExpr* const use : item.references) item.unseen_calls.erase(offset_of(use->getLocation()));
  }
}

// The tree's own ranges leave out some attributes, and overlap where one declaration has several declarators.
// Variables are found by name, since the tree has their values in place of some uses, as of samplers.
void Outline::cut_into_items() {
  std::set<std::size_t> body_ends;
  llvm::StringMap<const clang::Decl*> variables;
  llvm::StringSet<> functions;
  for (const clang::Decl* const declaration : unit_.tree().getTranslationUnitDecl()->decls()) {
    if (const auto* const function = as_definition(declaration)) body_ends.insert(offset_of(function->getEndLoc()));
    if (const auto* const variable = llvm::dyn_cast<clang::VarDecl>(declaration)) {
      variables[variable->getName()] = variable;
    } else if (const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      if (function->hasBody()) functions.insert(function->getName());
    }
  }

  const clang::FileID file = sources_.getMainFileID();
  clang::Lexer lexer(file, sources_.getBufferOrFake(file), sources_, unit_.tree().getLangOpts());
  bool is_in_directive = false;
  bool is_in_item = false;
  int depth = 0;
  clang::Token last{};
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); last = token, lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) is_in_directive = token.is(clang::tok::hash);
    if (is_in_directive && !is_in_item) continue;
    const std::size_t offset = sources_.getFileOffset(token.getLocation());
    if (!is_in_item) items_.emplace_back().begin = offset;
    if (token.is(clang::tok::raw_identifier)) {
      if (const clang::Decl* const variable = variables.lookup(token.getRawIdentifier()))
        items_.back().variables.insert(variable);
    }
    if (token.is(clang::tok::l_paren) && last.is(clang::tok::raw_identifier) &&
        functions.contains(last.getRawIdentifier())) {
      items_.back().unseen_calls.insert(sources_.getFileOffset(last.getLocation()));
    }
    if (is_in_directive) continue;
    items_.back().end = offset + token.getLength();
    depth += token.is(clang::tok::l_brace) ? 1 : token.is(clang::tok::r_brace) ? -1 : 0;
    is_in_item = depth > 0 || (token.isNot(clang::tok::semi) && body_ends.count(offset) == 0);
  }
}

Outline::Item* Outline::item_at(clang::SourceLocation place) {
  const std::size_t offset = offset_of(place);
  const auto found =
      std::partition_point(items_.begin(), items_.end(), [&](const Item& item) { return item.end <= offset; });
  return found == items_.end() ? nullptr : &*found;
}

Outline::Selection Outline::needed_by(const clang::FunctionDecl& kernel) const {
  Selection needed;
  std::vector<std::size_t> pending = always_needed_;
  const auto need = [&](const clang::Decl* entity) {
    const auto [first, last] = items_by_entity_.equal_range(entity->getCanonicalDecl());
    for (auto entry = first; entry != last; ++entry) pending.push_back(entry->second);
  };
  need(&kernel);
  while (!pending.empty()) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!needed.insert(index).second) continue;
    for (const clang::DeclRefExpr* const reference : items_[index].references) need(reference->getDecl());
    for (const clang::Decl* const variable : items_[index].variables) need(variable);
  }
  return needed;
}

std::size_t Outline::offset_of(clang::SourceLocation place) const {
  if (place.isInvalid()) return std::string_view::npos;
  const auto [file, offset] = sources_.getDecomposedLoc(sources_.getFileLoc(place));
  return file == sources_.getMainFileID() ? offset : std::string_view::npos;
}

std::string Outline::line_directive_at(std::size_t offset) const {
  const clang::PresumedLoc place =
      sources_.getPresumedLoc(sources_.getComposedLoc(sources_.getMainFileID(), static_cast<unsigned>(offset)));
  return line_directive(place.getFilename(), place.getLine());
}

}  // namespace clslice
