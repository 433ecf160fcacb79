// Declares the variables that are in scope at stops, and records the range over which each is live.

#include <clang/AST/Attr.h>
#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/rewriter.hpp"
#include "compiler/suspend/state.hpp"

namespace clslice::suspend {
namespace {

/// These cannot be assigned, and may be declared only in a kernel's outermost block.
bool is_shared(const clang::VarDecl& variable) {
  return !variable.hasLocalStorage() || variable.getType()->isSamplerT() || is_in_local_memory(variable.getType());
}

}  // namespace

void Rewriter::use(Variable& variable) {
  variable.last_use = ++now_;
  variable.first_use = std::min(variable.first_use, now_);
}

void Rewriter::extend_over_loop(Tick loop_begin) {
  for (Variable& variable : variables_) {
    if (variable.scope_begin > loop_begin || variable.last_use < loop_begin) continue;
    variable.first_use = std::min(variable.first_use, loop_begin);
    use(variable);
  }
}

bool Rewriter::is_fixed(const clang::Expr& value) const {
  return is_invariant(&value, unit_, [&](const clang::VarDecl& declaration) {
    const auto found = instance_->variables.find(&declaration);
    // Local memory is not saved with the variables, but it does change.
    return found != instance_->variables.end() && found->second->is_fixed && !is_in_local_memory(declaration.getType());
  });
}

Variable& Rewriter::new_variable(const std::string& name, clang::QualType type, clang::SourceLocation place) {
  Variable& variable = variables_.emplace_back();
  variable.name = fmt::format("clslice_{}_{}", variables_.size(), name);
  variable.type = types_.assignable(type);
  variable.place = place;
  variable.scope_begin = ++now_;
  block().variables.push_back(&variable);
  return variable;
}

Variable& Rewriter::new_variable(const clang::VarDecl& declaration, Instance& owner) {
  Variable& variable = new_variable(declaration.getNameAsString(), declaration.getType(), declaration.getLocation());
  variable.instance = &owner;
  variable.declaration = &declaration;
  const bool jumps_back = llvm::any_of(
      owner.usage.gotos, [&](const clang::GotoStmt* jump) { return plan_.is_metered(*jump->getLabel()->getStmt()); });
  variable.is_addressed = owner.usage.escapes(declaration);
  variable.lives_to_scope_end = jumps_back || variable.is_addressed;
  // It keeps its value through a jump to a label above its declaration.
  if (jumps_back) variable.scope_begin = variable.first_use = block().opened;
  return *(owner.variables[&declaration] = &variable);
}

Variable& Rewriter::new_temporary(const clang::Expr& value) {
  Variable& variable = new_variable("value", value.getType(), value.getBeginLoc());
  variable.instance = instance_;
  variable.value = &value;
  declare(variable);
  return variable;
}

void Rewriter::declare(Variable& variable, const std::string& initialiser) {
  const clang::VarDecl* declaration = variable.declaration;
  variable.is_declared_at_top |= declares_all_at_top_ || (declaration != nullptr && is_shared(*declaration));
  std::string text;
  try {
    text = types_.declare(variable.type, variable.name);
  } catch (Refusal& refusal) {
    refusal.place = variable.place;
    throw;
  }
  if (declaration != nullptr && declaration->hasAttr<clang::AlignedAttr>())
    text += fmt::format(" __attribute__((__aligned__({})))", declaration->getMaxAlignment() / unit_.getCharWidth());
  (variable.is_declared_at_top ? blocks_.front() : block()).declarations +=
      text + (initialiser.empty() ? "" : " = " + initialiser) + ";\n";
}

void Rewriter::define(const clang::VarDecl& declaration, Instance& owner, const clang::Expr* value) {
  Variable& variable = new_variable(declaration, owner);
  const clang::QualType type = declaration.getType();
  if (llvm::isa<clang::ParmVarDecl>(declaration) && (type->isImageType() || type->isSamplerT())) {
    // An image or a sampler cannot be stored in a variable, so the argument is substituted for the parameter.
    if (!is_fixed(*value)) throw Refusal("an image or a sampler that is chosen at run time", value->getBeginLoc());
    variable.name = "(" + render(*value) + ")";
    variable.is_fixed = true;
    return;
  }
  if (is_shared(declaration)) {
    if (&owner != &instances_.front() && declaration.hasLocalStorage() && !type->isSamplerT())
      throw Refusal("a call of a kernel that has local variables", declaration.getLocation());
    if (holds_pointer(type) && value == nullptr) throw Refusal("a pointer in local memory", declaration.getLocation());
    variable.type = type;
    variable.is_fixed = true;
    return declare(variable, value != nullptr ? render(*value) : "");
  }
  const bool is_constant = unit_.getBaseElementType(type).isConstQualified() && !type.isVolatileQualified();
  variable.is_fixed = value != nullptr && (is_constant || !owner.usage.may_change(declaration)) && is_fixed(*value);
  if (variable.is_fixed) {
    // Drivers accept a const integer as an array's length or a case label.
    if (is_constant) variable.type.addConst();
    // A type, which is moved to the top, may use it too.
    variable.is_declared_at_top = is_constant && value->isIntegerConstantExpr(unit_);
    const std::string text = instance_->render(instance_->text.span_of(*value), [&](Variable& used) {
      use(used);
      variable.is_declared_at_top &= used.is_declared_at_top;
    });
    return declare(variable, text);
  }
  declare(variable);
  if (value != nullptr) assign(variable, *value);
}

void Rewriter::assign(Variable& variable, const clang::Expr& value) {
  lift(value);
  const std::string text = render(value);
  use(variable);
  if (variable.type->isArrayType()) {
    const std::string element = types_.declare(unit_.getPointerType(unit_.getBaseElementType(variable.type)));
    block().add(fmt::format("{{ {} = {};\nCLSLICE_COPY_ARRAY({}, {}, clslice_first) }}",
                            types_.declare(variable.type, "clslice_first"), text, element, variable.name));
  } else if (llvm::isa<clang::InitListExpr>(value.IgnoreImpCasts())) {
    block().add(fmt::format("{{ {} = {}; {} = clslice_first; }}", types_.declare(variable.type, "clslice_first"), text,
                            variable.name));
  } else {
    block().add(fmt::format("{} = ({});", variable.name, text));
  }
}

// An argument is the same in every slice, so only a copy of it may change.
void Rewriter::define_argument(const clang::ParmVarDecl& parameter) {
  Variable& variable = new_variable(parameter, *instance_);
  const std::string argument = argument_name(parameter.getFunctionScopeIndex());
  const clang::QualType type = parameter.getType();
  if (type->isPointerType() && is_in_local_memory(type->getPointeeType()) && holds_pointer(type->getPointeeType())) {
    throw Refusal("a pointer in local memory", parameter.getLocation());
  }
  variable.is_fixed = !instance_->usage.may_change(parameter);
  if (variable.is_fixed) {
    variable.name = argument;
    return;
  }
  declare(variable);
  use(variable);
  block().add(fmt::format("{} = {};", variable.name, argument));
}

// A type keeps its name, so that name must mean one thing in all that is inlined.
void Rewriter::define_type(const clang::TypeDecl& type) {
  bool is_new = true;
  const auto claim = [&](const clang::NamedDecl& named) {
    const std::string key = named.getIdentifier() == nullptr
                                ? std::to_string(outline_.offset_of(named.getLocation()))
                                : (llvm::isa<clang::TagDecl>(named) ? "tag " : "") + named.getNameAsString();
    const auto [entry, is_first] = moved_type_names_.emplace(key, named.getCanonicalDecl());
    is_new &= is_first;
    if (entry->second != named.getCanonicalDecl() ||
        (named.getIdentifier() != nullptr && !unit_.getTranslationUnitDecl()->lookup(named.getDeclName()).empty())) {
      throw Refusal("a second meaning for the name " + named.getNameAsString(), named.getLocation());
    }
  };
  claim(type);
  if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(&type)) {
    for (const clang::EnumConstantDecl* constant : enumeration->enumerators()) claim(*constant);
  }
  const auto* tag = llvm::dyn_cast<clang::TagDecl>(&type);
  if (type.hasAttrs() || (tag != nullptr && !tag->isThisDeclarationADefinition()))
    throw Refusal("a local type with an attribute, or one that is declared before it is defined", type.getLocation());
  if (!is_new) return;

  std::string& declarations = blocks_.front().declarations;
  if (tag == nullptr) {
    const clang::QualType meaning = llvm::cast<clang::TypedefNameDecl>(type).getUnderlyingType();
    declarations += fmt::format("typedef {};\n", types_.declare(meaning, type.getNameAsString()));
    return;
  }
  const std::string name = new_name("type");
  declarations += fmt::format("typedef {} {};\n", render(instance_->text.span_of(tag->getSourceRange())), name);
  types_.give_name(*tag, name);
}

}  // namespace clslice::suspend
