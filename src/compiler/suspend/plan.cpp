#include "compiler/suspend/plan.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

#include <cmath>

#include "compiler/analysis/builtins.hpp"
#include "compiler/suspend/counted_loop.hpp"
#include "compiler/suspend/refusal.hpp"
#include "core/text.hpp"

namespace clslice::suspend {
namespace {

// About 0.3 ms on a slow board. Such loops are often unrolled so that their arrays can stay in registers.
constexpr double most_unmetered_work = 16384;
constexpr double most_unrolled_trips = 256;

constexpr double most_fuel_of_iteration = 1 << 20;
constexpr double backward_jump_work = 16;

double lanes_of(clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return vector != nullptr ? vector->getNumElements() : 1;
}

double access_work(const clang::Expr& lvalue) {
  const clang::VarDecl* variable = variable_of(lvalue);
  const bool is_private = variable != nullptr && variable->hasLocalStorage() && !is_in_local_memory(lvalue.getType());
  return is_private ? 0 : memory_access_cost * lanes_of(lvalue.getType());
}

/// Weighted in much the same way as KernelFacts::item_work, so that the host can convert that into fuel.
double own_work(const clang::Stmt& code) {
  const auto* expression = llvm::dyn_cast<clang::Expr>(&code);
  if (expression == nullptr) return 0;
  if (const clang::Expr* lvalue = loaded_by(*expression)) return access_work(*lvalue);
  const double lanes = lanes_of(expression->getType());
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&code))
    return unary->isArithmeticOp() || unary->isIncrementDecrementOp() ? lanes : 0;
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&code);
  if (binary == nullptr || binary->isCommaOp()) return 0;
  if (binary->getOpcode() == clang::BO_Assign) return access_work(*binary->getLHS());
  if (binary->isCompoundAssignmentOp()) return lanes + 2 * access_work(*binary->getLHS());
  return binary->getOpcode() == clang::BO_Div || binary->getOpcode() == clang::BO_Rem ? division_cost * lanes : lanes;
}

bool exposes_padding(const clang::CastExpr& cast, const clang::ASTContext& unit) {
  const clang::QualType from = cast.getSubExpr()->getType()->getPointeeType();
  const clang::QualType to = cast.getType()->getPointeeType();
  return !from.isNull() && !to.isNull() && from.getAddressSpace() != clang::LangAS::opencl_global &&
         from.getCanonicalType().getTypePtr() != to.getCanonicalType().getTypePtr() && has_padding(from, unit);
}

}  // namespace

Plan::Cost& Plan::Cost::operator+=(const Cost& other) {
  work += other.work;
  stops |= other.stops;
  is_metered |= other.is_metered;
  return *this;
}

Plan::Plan(const clang::FunctionDecl& kernel, const TripBounds& bounds, Barriers barriers)
    : unit_(kernel.getASTContext()), bounds_(bounds), votes_(barriers == Barriers::voted) {
  measure_function(kernel, {});
  if (has_metered_code() && first_obstacle_) throw Refusal(first_obstacle_->first, first_obstacle_->second);
}

bool Plan::stops(const clang::Stmt* code) const {
  const auto found = costs_.find(code);
  return found != costs_.end() && found->second.stops;
}

unsigned Plan::fuel_of(const clang::Stmt& metered) const {
  return static_cast<unsigned>(
      std::clamp(std::round(metered_work_.at(&metered) / fuel_work_), 1.0, most_fuel_of_iteration));
}

void Plan::meter(const clang::Stmt& code, const Cost& iteration) {
  metered_work_[&code] = iteration.work;
  if (!iteration.is_metered && (fuel_work_ == 0 || iteration.work < fuel_work_)) fuel_work_ = iteration.work;
}

Plan::Cost Plan::measure_function(const clang::FunctionDecl& definition, clang::SourceLocation call) {
  const auto [entry, is_new] = usages_.try_emplace(&definition);
  if (!is_new) {
    const auto known = costs_.find(definition.getBody());
    if (known == costs_.end()) throw Refusal("a recursive call", call);
    return known->second;
  }
  Usage& usage = entry->second;
  usage.add(definition.getBody());
  for (const clang::GotoStmt* jump : usage.gotos) {
    const clang::LabelStmt& label = *jump->getLabel()->getStmt();
    if (unit_.getSourceManager().isBeforeInTranslationUnit(label.getIdentLoc(), jump->getGotoLoc()))
      meter(label, {backward_jump_work});
  }
  return measure(definition.getBody(), usage);
}

Plan::Cost Plan::measure(const clang::Stmt* code, const Usage& usage) {
  if (code == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(code)) return {};
  check(*code);
  if (const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(code)) unrolled_.insert(hinted->getSubStmt());

  Cost cost{own_work(*code), is_metered(*code), is_metered(*code)};
  if (const std::optional<Loop> loop = loop_of(*code)) {
    cost = measure_loop(*loop, usage);
  } else {
    for (const clang::Stmt* child : code->children()) cost += measure(child, usage);
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(code)) cost += measure_call(*call);
  }
  return costs_[code] = cost;
}

Plan::Cost Plan::measure_loop(const Loop& loop, const Usage& usage) {
  Cost iteration{2};
  for (const clang::Stmt* part : loop.repeated_parts()) iteration += measure(part, usage);
  // The analysis follows bounds through calls, but gives up on a kernel that is large or has a goto.
  const auto bound = bounds_.find(loop.whole);
  const std::optional<double> constant = constant_trips(loop, usage, unit_);
  const std::optional<double> trips = bound != bounds_.end() ? bound->second : constant;
  const bool is_unrolled = unrolled_.count(loop.whole) != 0 && constant && *constant <= most_unrolled_trips;
  const bool is_short = trips && (is_unrolled || *trips <= 1 || *trips * iteration.work <= most_unmetered_work);
  if (!is_short) meter(*loop.whole, iteration);
  Cost cost = measure(loop.start, usage);
  return cost += is_short ? Cost{*trips * iteration.work, iteration.stops, iteration.is_metered} : Cost{1, true, true};
}

Plan::Cost Plan::measure_call(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) throw Refusal("an indirect call", call.getBeginLoc());
  if (const clang::FunctionDecl* definition = callee->getDefinition())
    return measure_function(*definition, call.getBeginLoc());

  const Builtin builtin = builtin_of(*callee);
  const std::string name = callee->getNameAsString();
  if (votes_ && (name == "barrier" || name == "work_group_barrier") && call.getNumArgs() == 1) {
    barriers_.push_back(&call);
    return {builtin.cost, true};
  }
  if (builtin.kind == Builtin::Kind::group || builtin.kind == Builtin::Kind::group_copy)
    note_collective("a call of " + name, call);
  if (builtin.kind == Builtin::Kind::unknown || contains(name, "_pipe")) refuse("a call of " + name, call);
  return {builtin.cost * lanes_of(call.getType())};
}

void Plan::check(const clang::Stmt& code) {
  if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(&code)) {
    if (assembly_of(*assembly) != Assembly::arithmetic) refuse("inline assembly", code);
  } else if (llvm::isa<clang::IndirectGotoStmt, clang::AddrLabelExpr>(code)) {
    refuse("a computed goto", code);
  } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&code)) {
    if (unary->getOpcode() == clang::UO_AddrOf) check_addressed(*unary->getSubExpr());
  } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&code)) {
    const auto* field = llvm::cast<clang::FieldDecl>(member->getMemberDecl());
    if (field->getParent()->isUnion() && holds_pointer(field->getType())) refuse("a union that holds a pointer", code);
  } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&code)) {
    if (cast->getCastKind() == clang::CK_ArrayToPointerDecay) check_addressed(*cast->getSubExpr());
    may_use_padding_ |= exposes_padding(*cast, unit_);
    // An address that is saved as a number would be wrong if its memory moved between slices.
    if (cast->getCastKind() == clang::CK_IntegralToPointer && !constant_of(*cast->getSubExpr(), unit_))
      refuse("a cast of an integer to a pointer", code);
    const clang::Expr* lvalue = loaded_by(*cast);
    if (lvalue != nullptr && lvalue->getType().isVolatileQualified() && is_in_local_memory(lvalue->getType())) {
      note_collective("a volatile read of local memory, which may rely on work-items running in step", code);
    }
  }
}

// It has no name to be saved by.
void Plan::check_addressed(const clang::Expr& lvalue) {
  const clang::Expr* object = lvalue.IgnoreParens();
  while (const auto* member = llvm::dyn_cast<clang::MemberExpr>(object)) object = member->getBase()->IgnoreParens();
  if (llvm::isa<clang::CompoundLiteralExpr>(object)) refuse("a pointer to a compound literal", lvalue);
}

void Plan::note_collective(std::string construct, const clang::Stmt& code) {
  is_collective_ = true;
  if (votes_) refuse(std::move(construct), code);
}

void Plan::refuse(std::string construct, const clang::Stmt& code) {
  if (!first_obstacle_) first_obstacle_.emplace(std::move(construct), code.getBeginLoc());
}

}  // namespace clslice::suspend
