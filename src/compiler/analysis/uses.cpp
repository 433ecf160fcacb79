#include "compiler/analysis/uses.hpp"

#include <clang/AST/Attr.h>

#include <set>

#include "compiler/analysis/builtins.hpp"
#include "compiler/analysis/patterns.hpp"
#include "compiler/analysis/syntax.hpp"

namespace clslice {
namespace {

bool is_in_local_memory(clang::QualType type) {
  return !type.isNull() && type.getAddressSpace() == clang::LangAS::opencl_local;
}

bool may_be_shared_by_groups(clang::QualType type) {
  return type.isNull() || (!is_in_local_memory(type) && type.getAddressSpace() != clang::LangAS::opencl_private);
}

/// Whether an object of this type, or one that it points to, can change.
bool leads_to_writable(clang::QualType type, const clang::ASTContext& unit, bool is_in_constant, unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  type = unit.getBaseElementType(type);
  if (type->isSamplerT()) return false;
  const bool is_constant = type.isConstQualified() || type.getAddressSpace() == clang::LangAS::opencl_constant;
  if (!(is_in_constant || is_constant) || type.isVolatileQualified()) return true;
  if (type->isPointerType()) {
    // A pointer to const may still point at a variable that other code writes.
    return depth == deepest || type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_constant ||
           leads_to_writable(type->getPointeeType(), unit, false, depth + 1);
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record != nullptr && llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
           return leads_to_writable(field->getType(), unit, true, depth);
         });
}

/// Whether a jump from outside can land in it.
bool has_entrance(const clang::Stmt* statement, bool is_in_own_switch = false) {
  if (statement == nullptr) return false;
  if (llvm::isa<clang::LabelStmt>(statement)) return true;
  if (llvm::isa<clang::SwitchCase>(statement) && !is_in_own_switch) return true;
  is_in_own_switch |= llvm::isa<clang::SwitchStmt>(statement);
  return llvm::any_of(statement->children(),
                      [&](const clang::Stmt* child) { return has_entrance(child, is_in_own_switch); });
}

class UseFinder {
 public:
  UseFinder(const CallGraph& graph, const clang::FunctionDecl& function, Uses::OfFunction& uses)
      : graph_(graph), unit_(function.getASTContext()), facts_(uses.facts), callees_(uses.callees) {}

  void visit(const clang::Stmt* statement, bool is_result_used) {
    if (statement == nullptr) return;
    note(*statement, is_result_used);
    const clang::Stmt* dead = dead_child(*statement);
    for (const clang::Stmt* child : statement->children()) {
      if (child == nullptr || (child == dead && !has_entrance(dead))) continue;
      if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
        if (is_plain_callee(*call, *child)) continue;
      }
      visit(child, uses_result(*statement, *child, is_result_used));
    }
  }

 private:
  static bool is_plain_callee(const clang::CallExpr& call, const clang::Stmt& child) {
    return &child == call.getCallee() && call.getDirectCallee() != nullptr &&
           llvm::isa<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  }

  bool uses_result(const clang::Stmt& parent, const clang::Stmt& child, bool is_parent_used) const {
    if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(&parent)) {
      return is_parent_used && &child == block->getStmtExprResult();
    }
    if (llvm::isa<clang::ParenExpr, clang::StmtExpr, clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(
            parent)) {
      return is_parent_used;
    }
    if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(&parent)) return &child == choice->getCond();
    if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&parent)) return &child == choice->getCond();
    if (const auto loop = loop_of(parent)) return &child == loop->test;
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&parent)) return cast->getCastKind() != clang::CK_ToVoid;
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&parent);
    return binary == nullptr || !binary->isCommaOp() || (is_parent_used && &child == binary->getRHS());
  }

  const clang::Stmt* dead_child(const clang::Stmt& statement) const {
    const auto pick = [&](const clang::Expr& condition, const clang::Stmt* if_true, const clang::Stmt* if_false) {
      const auto value = constant_of(condition, unit_);
      return !value ? nullptr : value->getBoolValue() ? if_false : if_true;
    };
    if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(&statement)) {
      return pick(*choice->getCond(), choice->getThen(), choice->getElse());
    }
    if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&statement)) {
      return pick(*choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    }
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
      if (!binary->isLogicalOp() || binary->getType()->isVectorType()) return nullptr;
      return binary->getOpcode() == clang::BO_LAnd ? pick(*binary->getLHS(), binary->getRHS(), nullptr)
                                                   : pick(*binary->getLHS(), nullptr, binary->getRHS());
    }
    const auto loop = loop_of(statement);
    return loop && !loop->tests_last && is_constant_false(loop->test, unit_) ? loop->body : nullptr;
  }

  void add(std::vector<Finding>& findings, std::string what, const clang::Stmt& place) const {
    add_finding(findings, finding_at(std::move(what), place.getBeginLoc(), unit_));
  }

  void note(const clang::Stmt& statement, bool is_result_used) {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
      note_call(graph_.resolve(*call), is_result_used);
    } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&statement)) {
      note_reference(*reference);
    } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(&statement)) {
      note_assembly(*assembly);
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (declaration->hasAttr<clang::CleanupAttr>()) add(facts_.obstacles, "a cleanup function", statement);
      }
    } else if (llvm::isa<clang::BlockExpr>(statement)) {
      add(facts_.obstacles, "a block", statement);
    } else if (llvm::isa<clang::AtomicExpr>(statement)) {
      add(facts_.waits_across_groups, "an atomic operation", statement);
    } else if (const clang::Expr* object = object_read_by(statement)) {
      const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(&statement);
      const bool is_pointer = lanes != nullptr && lanes->isArrow();
      const clang::QualType type = is_pointer ? object->getType()->getPointeeType() : object->getType();
      if (type.isVolatileQualified() && may_be_shared_by_groups(type) && (is_pointer || !is_own_variable(*object))) {
        add(facts_.waits_across_groups, "a volatile read", statement);
      }
    }
  }

  static const clang::Expr* object_read_by(const clang::Stmt& statement) {
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
      return cast->getCastKind() == clang::CK_LValueToRValue ? cast->getSubExpr() : nullptr;
    }
    if (const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&statement)) return update->getLHS();
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement);
    if (unary != nullptr && unary->isIncrementDecrementOp()) return unary->getSubExpr();
    // A vector's lanes do not inherit its qualifiers.
    const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(&statement);
    return lanes != nullptr ? lanes->getBase() : nullptr;
  }

  static bool is_own_variable(const clang::Expr& object) {
    const clang::VarDecl* variable = variable_of(object);
    return variable != nullptr && variable->hasLocalStorage();
  }

  void note_reference(const clang::DeclRefExpr& reference) {
    const clang::ValueDecl& target = *reference.getDecl();
    if (llvm::isa<clang::FunctionDecl>(target)) {
      return add(facts_.obstacles, "the address of " + target.getNameAsString(), reference);
    }
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&target);
    if (variable == nullptr) return;
    const clang::QualType type = variable->getType();
    if (is_in_local_memory(unit_.getBaseElementType(type)) || is_in_local_memory(type->getPointeeType())) {
      add_finding(facts_.group_uses, finding_at("local memory", variable->getLocation(), unit_));
    } else if (variable->hasGlobalStorage()) {
      // Drivers keep the ids in variables of their own, such as PoCL's _group_id_x and __spirv_BuiltInWorkgroupId.
      const bool is_drivers = variable->getAnyInitializer() == nullptr &&
                              matches_any(variable->getNameAsString(), "_*group* _*global* _*local* __spirv_*");
      if (is_drivers || variable->hasAttr<clang::AsmLabelAttr>()) {
        add(facts_.obstacles, variable->getNameAsString(), reference);
      } else if (leads_to_writable(type, unit_, false)) {
        add(facts_.program_variables, variable->getNameAsString(), reference);
      }
    }
  }

  void note_assembly(const clang::AsmStmt& statement) {
    const Assembly assembly = assembly_of(statement);
    if (assembly == Assembly::reads_ids) add(facts_.obstacles, "inline assembly that may read ids", statement);
    if (assembly == Assembly::arithmetic) return;
    add(facts_.waits_across_groups, "inline assembly", statement);
    add(facts_.group_uses, "inline assembly", statement);
  }

  void note_call(const Call& call, bool is_result_used) {
    const clang::CallExpr& place = *call.expression;
    if (call.callee == nullptr) return add(facts_.obstacles, "a call of a block or through a pointer", place);
    const std::string name = call.callee->getNameAsString();
    if (call.definition != nullptr) {
      callees_.push_back(call.definition);
      // It may have the same symbol as the built-in, and some drivers replace calls of that symbol whatever its body
      // is.
      const auto namesake = work_item_function(name);
      if (namesake && is_range_query(*namesake) && has_builtin_signature(*call.definition, *namesake)) {
        add(facts_.obstacles, "the program's own " + name, place);
      }
      return;
    }
    switch (builtin_of(*call.callee).kind) {
      case Builtin::Kind::work_item:
        return note_work_item(*work_item_function(name), name, place);
      case Builtin::Kind::group:
      case Builtin::Kind::group_copy:
        return add(facts_.group_uses, name, place);
      case Builtin::Kind::atomic:
        // A failed compare-and-exchange also hands its result back through a pointer.
        if ((is_result_used || matches(name, "*compare_exchange*")) && is_on_shared_memory(place)) {
          add(facts_.waits_across_groups, name, place);
        }
        return;
      case Builtin::Kind::wait:
        return add(facts_.waits_across_groups, name, place);
      case Builtin::Kind::enqueue:
        return add(facts_.obstacles, name, place);
      case Builtin::Kind::unknown:
        return add(facts_.obstacles, name + ", whose body is not in the program", place);
      case Builtin::Kind::plain:
      case Builtin::Kind::copy:
        return;
    }
  }

  static bool has_builtin_signature(const clang::FunctionDecl& function, WorkItemFunction namesake) {
    if (!function.hasAttr<clang::OverloadableAttr>() || !function.isExternallyVisible()) return false;
    if (namesake == WorkItemFunction::global_linear_id) return function.param_empty();
    return function.param_size() == 1 &&
           function.getParamDecl(0)->getType()->isSpecificBuiltinType(clang::BuiltinType::UInt);
  }

  static bool is_on_shared_memory(const clang::CallExpr& atomic) {
    return atomic.getNumArgs() == 0 ||
           may_be_shared_by_groups(atomic.getArg(0)->IgnoreParenImpCasts()->getType()->getPointeeType());
  }

  void note_work_item(WorkItemFunction function, const std::string& name, const clang::CallExpr& place) {
    if (is_range_query(function)) add(facts_.range_queries, name, place);
    if (function >= WorkItemFunction::local_id && function <= WorkItemFunction::num_groups) {
      add(facts_.group_uses, name, place);
    }
  }

  const CallGraph& graph_;
  const clang::ASTContext& unit_;
  KernelFacts& facts_;
  std::vector<const clang::FunctionDecl*>& callees_;
};

}  // namespace

const Uses::OfFunction& Uses::of(const clang::FunctionDecl& definition) {
  const auto [entry, is_new] = functions_.try_emplace(&definition);
  if (is_new) {
    UseFinder(graph_, definition, entry->second).visit(definition.getBody(), false);
    if (const clang::FunctionDecl* rival = graph_.rival_of(definition)) entry->second.callees.push_back(rival);
  }
  return entry->second;
}

void Uses::find(const clang::FunctionDecl& kernel, KernelFacts& facts) {
  const auto at = [](std::string what, const clang::Decl& place) {
    return finding_at(std::move(what), place.getLocation(), place.getASTContext());
  };
  for (const clang::FunctionDecl* function : graph_.disguised()) {
    add_finding(facts.obstacles, at(function->getNameAsString() + ", which may replace a built-in", *function));
  }
  if (kernel.getASTContext().getLangOpts().CPlusPlus) add_finding(facts.obstacles, at("C++", kernel));
  if (kernel.hasAttr<clang::ReqdWorkGroupSizeAttr>()) add_finding(facts.group_uses, at("reqd_work_group_size", kernel));

  std::vector<const clang::FunctionDecl*> reached{&kernel};
  std::set<const clang::FunctionDecl*> seen{&kernel};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const OfFunction& uses = of(*reached[next]);
    for (const auto list : {&KernelFacts::range_queries, &KernelFacts::obstacles, &KernelFacts::program_variables,
                            &KernelFacts::waits_across_groups, &KernelFacts::group_uses}) {
      for (const Finding& finding : uses.facts.*list) add_finding(facts.*list, finding);
    }
    for (const clang::FunctionDecl* callee : uses.callees) {
      if (seen.insert(callee).second) reached.push_back(callee);
    }
  }
}

}  // namespace clslice
