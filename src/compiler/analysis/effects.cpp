#include "compiler/analysis/effects.hpp"

#include "compiler/analysis/patterns.hpp"
#include "compiler/analysis/syntax.hpp"

namespace clslice {
namespace {

const clang::Stmt* after_label(const clang::Stmt* statement) {
  if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(statement)) return label->getSubStmt();
  const auto* label = llvm::dyn_cast<clang::SwitchCase>(statement);
  return label != nullptr ? label->getSubStmt() : nullptr;
}

/// Finds *wild* jumps, which are all gotos and cases except these: a goto to a later statement of a block that encloses
/// it, and a case that lies directly in its switch.
class WildJumpFinder {
 public:
  const clang::Stmt* find(const clang::Stmt* statement, bool is_in_expression = false, bool is_switch_body = false) {
    if (statement == nullptr) return nullptr;
    if (llvm::isa<clang::IndirectGotoStmt, clang::SwitchCase>(statement)) return statement;
    if (const auto* assembly = llvm::dyn_cast<clang::GCCAsmStmt>(statement); assembly && assembly->isAsmGoto()) {
      return statement;
    }
    if (is_in_expression &&
        llvm::isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt, clang::GotoStmt>(statement)) {
      return statement;
    }
    if (const auto* jump = llvm::dyn_cast<clang::GotoStmt>(statement)) {
      return labels_ahead_.count(jump->getLabel()->getStmt()) != 0 ? nullptr : statement;
    }
    if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(statement)) {
      return find_in_block(*block, is_in_expression, is_switch_body);
    }
    const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(statement);
    for (const clang::Stmt* child : statement->children()) {
      const bool is_body = choice != nullptr && child == choice->getBody();
      if (const clang::Stmt* wild = find(child, is_in_expression || llvm::isa<clang::Expr>(statement), is_body)) {
        return wild;
      }
    }
    return nullptr;
  }

 private:
  const clang::Stmt* find_in_block(const clang::CompoundStmt& block, bool is_in_expression, bool is_switch_body) {
    for (const clang::Stmt* child : block.body()) {
      for (; after_label(child) != nullptr; child = after_label(child)) labels_ahead_.insert(child);
    }
    for (const clang::Stmt* child : block.body()) {
      for (; after_label(child) != nullptr; child = after_label(child)) {
        if (!is_switch_body && llvm::isa<clang::SwitchCase>(child)) return child;
        labels_ahead_.erase(child);
      }
      if (const clang::Stmt* wild = find(child, is_in_expression)) return wild;
    }
    return nullptr;
  }

  std::set<const clang::Stmt*> labels_ahead_;
};

Sources sources_of_work_item(WorkItemFunction function) {
  switch (function) {
    case WorkItemFunction::global_id:
    case WorkItemFunction::group_id:
    case WorkItemFunction::global_linear_id:
      return {Sources::position};
    case WorkItemFunction::local_id:
    case WorkItemFunction::local_linear_id:
      return {Sources::lane};
    default:
      return {};
  }
}

}  // namespace

const clang::Stmt* without_labels(const clang::Stmt* statement) {
  while (after_label(statement) != nullptr) statement = after_label(statement);
  return statement;
}

bool is_program_constant(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  return !variable.hasLocalStorage() && type->getBaseElementTypeUnsafe()->isArithmeticType() &&
         type.isConstant(variable.getASTContext());
}

Sources sources_behind_pointer(clang::QualType type) {
  const clang::LangAS space = type.getAddressSpace();
  const bool is_only_read =
      space == clang::LangAS::opencl_constant || (space == clang::LangAS::opencl_global && type.isConstQualified());
  return {is_only_read && !type.isVolatileQualified() ? Sources::table : Sources::memory};
}

bool is_single_pass(const clang::Stmt& statement) {
  const auto* loop = llvm::dyn_cast<clang::DoStmt>(&statement);
  const auto* test = loop ? llvm::dyn_cast<clang::IntegerLiteral>(loop->getCond()->IgnoreParenImpCasts()) : nullptr;
  return test != nullptr && test->getValue() == 0;
}

const Effects& EffectFinder::of(const clang::Stmt& statement) {
  const auto found = effects_.find(&statement);
  if (found != effects_.end()) return found->second;
  Effects effects;
  scan(&statement, effects, false);
  return effects_.emplace(&statement, std::move(effects)).first->second;
}

const Effects& EffectFinder::of_call(const clang::FunctionDecl& definition) {
  static const Effects worst{{}, {}, {}, {Sources::position | Sources::memory}, true};
  if (!active_.insert(&definition).second) return worst;
  const Effects& effects = of(*definition.getBody());
  active_.erase(&definition);
  return effects;
}

const FunctionShape& EffectFinder::shape_of(const clang::FunctionDecl& definition) {
  const auto [entry, is_new] = shapes_.try_emplace(&definition);
  FunctionShape& shape = entry->second;
  if (!is_new) return shape;
  shape.wild_jump = WildJumpFinder().find(definition.getBody());
  if (shape.wild_jump != nullptr) return shape;

  const Effects& effects = of_call(definition);
  const auto consider = [&](const clang::VarDecl* variable) {
    const clang::QualType type = definition.getASTContext().getBaseElementType(variable->getType());
    const bool is_own = variable->hasLocalStorage() && type.getAddressSpace() != clang::LangAS::opencl_local;
    if (is_own && !type.isVolatileQualified() && effects.escapes.count(variable) == 0) {
      if (shape.slots.try_emplace(variable, shape.variables.size()).second) shape.variables.push_back(variable);
    }
  };
  for (const clang::ParmVarDecl* parameter : definition.parameters()) consider(parameter);
  for (const auto& [variable, places] : effects.writes) consider(variable);
  return shape;
}

const EffectFinder::Callee& EffectFinder::builtin(const clang::FunctionDecl& callee) {
  const auto [entry, is_new] = builtins_.try_emplace(&callee);
  Callee& facts = entry->second;
  if (!is_new) return facts;
  facts.name = callee.getNameAsString();
  facts.builtin = builtin_of(callee);
  const auto is_number = [](const clang::ParmVarDecl* parameter) {
    return parameter->getType()->isArithmeticType() || parameter->getType()->isVectorType();
  };
  if (facts.builtin.kind == Builtin::Kind::work_item) {
    facts.work_item = work_item_function(facts.name);
    facts.sources = sources_of_work_item(*facts.work_item);
  } else if (facts.builtin.kind == Builtin::Kind::plain && matches(facts.name, "get_image_*")) {
    facts.sources = {Sources::table};
  } else if (facts.builtin.kind != Builtin::Kind::plain || callee.param_empty() ||
             !llvm::all_of(callee.parameters(), is_number)) {
    facts.sources = {Sources::memory};
  }
  return facts;
}

void EffectFinder::scan(const clang::Stmt* statement, Effects& effects, bool is_in_loop) {
  if (statement == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement)) return;
  ++effects.size;
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(statement)) {
    if (cast->getCastKind() == clang::CK_LValueToRValue) return scan_access(*cast->getSubExpr(), effects, false);
  } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(statement)) {
    if (binary->isAssignmentOp()) {
      scan_access(*binary->getLHS(), effects, true);
      return scan(binary->getRHS(), effects, is_in_loop);
    }
  } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement)) {
    if (unary->isIncrementDecrementOp()) return scan_access(*unary->getSubExpr(), effects, true);
  } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl())) effects.escapes.insert(variable);
  } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
    scan_call(*call, effects);
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) ++effects.writes[variable];
    }
  } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(statement)) {
    effects.may_repeat |= assembly_of(*assembly) != Assembly::arithmetic;
  } else if (llvm::isa<clang::ContinueStmt>(statement)) {
    effects.has_continue |= !is_in_loop;
  } else if (llvm::isa<clang::GotoStmt, clang::IndirectGotoStmt>(statement)) {
    effects.may_repeat = true;
  } else if (loop_of(*statement)) {
    effects.may_repeat |= !is_single_pass(*statement);
    is_in_loop = true;
  }
  for (const clang::Stmt* child : statement->children()) scan(child, effects, is_in_loop);
}

void EffectFinder::scan_access(const clang::Expr& lvalue, Effects& effects, bool is_written) {
  const clang::Expr* part = lvalue.IgnoreParens();
  if (variable_of(*part) == nullptr) {
    effects.sources |= sources_behind_pointer(part->getType());
    return scan(part, effects, false);
  }
  ++effects.size;
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(part)) {
    const auto* variable = llvm::cast<clang::VarDecl>(reference->getDecl());
    effects.reads.insert(variable);
    const bool is_private =
        variable->hasLocalStorage() && lvalue.getType().getAddressSpace() != clang::LangAS::opencl_local;
    if (!is_private && !is_program_constant(*variable)) effects.sources.flags |= Sources::memory;
    if (is_written) ++effects.writes[variable];
  } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(part)) {
    scan_access(*subscripted_object(*subscript), effects, is_written);
    scan(subscript->getIdx(), effects, false);
  } else {
    scan_access(*llvm::cast<clang::Expr>(*part->child_begin()), effects, is_written);
  }
}

void EffectFinder::scan_call(const clang::CallExpr& expression, Effects& effects) {
  const Call call = graph_.resolve(expression);
  if (call.definition != nullptr) {
    const Effects& callee = of_call(*call.definition);
    effects.sources |= callee.sources;
    effects.may_repeat |= callee.may_repeat;
    effects.size += callee.size;
  } else if (call.callee != nullptr) {
    using Kind = Builtin::Kind;
    const Callee& callee = builtin(*call.callee);
    const Kind kind = callee.builtin.kind;
    effects.sources |= callee.sources;
    effects.may_repeat |=
        kind == Kind::group_copy || kind == Kind::copy || kind == Kind::enqueue || kind == Kind::unknown;
  } else {
    effects.may_repeat = true;
  }
}

}  // namespace clslice
