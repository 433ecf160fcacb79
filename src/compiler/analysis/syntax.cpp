#include "compiler/analysis/syntax.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

#include "compiler/analysis/analysis.hpp"
#include "compiler/analysis/patterns.hpp"

namespace clslice {
namespace {

/// The program's own macros are expanded already, so any other is the language's or the driver's.
bool is_drivers_choice(const clang::Expr& literal, const clang::ASTContext& unit) {
  const clang::SourceManager& sources = unit.getSourceManager();
  const clang::SourceLocation location = literal.getExprLoc();
  if (!location.isMacroID() || sources.isWrittenInMainFile(sources.getSpellingLoc(location))) return false;
  // The outermost macro decides: FP_ILOGBNAN is INT_MAX on some drivers only.
  const auto name = clang::CharSourceRange::getTokenRange(sources.getExpansionLoc(location));
  return !matches_any(clang::Lexer::getSourceText(name, sources, unit.getLangOpts()),
                      "*CHAR_M* *SHRT_M* *INT_M* *LONG_M* CHAR_BIT true false");
}

/// Drivers differ in the precision of literals and in denormals, and so in what such expressions fold to.
bool folds_alike(const clang::Stmt* statement, const clang::ASTContext& unit, unsigned variables_left) {
  const auto* expression = llvm::dyn_cast_or_null<clang::Expr>(statement);
  if (expression == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(expression)) return true;
  if (llvm::isa<clang::CallExpr>(expression) || !expression->getType()->isIntegerType()) return false;
  if (llvm::isa<clang::IntegerLiteral>(expression)) return !is_drivers_choice(*expression, unit);
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(expression)) {
    if (unit.getSourceManager().isInSystemHeader(reference->getDecl()->getLocation())) return false;
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
    return variable == nullptr || (variables_left > 0 && variable->getAnyInitializer() != nullptr &&
                                   folds_alike(variable->getAnyInitializer(), unit, variables_left - 1));
  }
  return llvm::all_of(expression->children(),
                      [&](const clang::Stmt* child) { return folds_alike(child, unit, variables_left); });
}

}  // namespace

Finding finding_at(std::string what, clang::SourceLocation location, const clang::ASTContext& unit) {
  const clang::PresumedLoc place = unit.getSourceManager().getPresumedLoc(location);
  if (place.isInvalid()) return {std::move(what), "", 0};
  const std::string file = place.getFilename();
  return {std::move(what), file == own_source_name ? "" : file, place.getLine()};
}

void add_finding(std::vector<Finding>& findings, const Finding& finding) {
  const auto is_same = [&](const Finding& other) {
    return other.line == finding.line && other.what == finding.what && other.file == finding.file;
  };
  if (findings.size() < most_findings && llvm::none_of(findings, is_same)) findings.push_back(finding);
}

std::optional<llvm::APSInt> constant_of(const clang::Expr& expression, const clang::ASTContext& unit) {
  constexpr unsigned longest_chain_of_variables = 6;
  clang::Expr::EvalResult result;
  if (!expression.EvaluateAsInt(result, unit) || !folds_alike(&expression, unit, longest_chain_of_variables)) {
    return std::nullopt;
  }
  return result.Val.getInt();
}

bool is_constant_false(const clang::Expr* condition, const clang::ASTContext& unit) {
  if (condition == nullptr) return false;
  const auto value = constant_of(*condition, unit);
  return value && !value->getBoolValue();
}

const clang::Expr* subscripted_object(const clang::ArraySubscriptExpr& subscript) {
  const clang::Expr* base = subscript.getLHS()->getType()->isVectorType() ? subscript.getLHS() : subscript.getBase();
  if (base->getType()->isVectorType()) return base;
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(base->IgnoreParens());
  return cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr() : nullptr;
}

const clang::VarDecl* variable_of(const clang::Expr& lvalue) {
  const clang::Expr* part = lvalue.IgnoreParens();
  const clang::Expr* whole = nullptr;
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(part)) {
    return llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(part)) {
    if (!member->isArrow()) whole = member->getBase();
  } else if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(part)) {
    if (!lanes->isArrow()) whole = lanes->getBase();
  } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(part)) {
    whole = subscripted_object(*subscript);
  }
  return whole != nullptr ? variable_of(*whole) : nullptr;
}

std::optional<Loop> loop_of(const clang::Stmt& statement) {
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(&statement)) {
    return Loop{loop, loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody(), false};
  }
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&statement)) {
    return Loop{loop, nullptr, loop->getCond(), nullptr, loop->getBody(), false};
  }
  if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(&statement)) {
    return Loop{loop, nullptr, loop->getCond(), nullptr, loop->getBody(), true};
  }
  return std::nullopt;
}

}  // namespace clslice
