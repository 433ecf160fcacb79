#include <clang/AST/RecordLayout.h>

#include <algorithm>

#include "compiler/analysis/interpreter.hpp"

namespace clslice {

IntegerType Interpreter::integer_type(clang::QualType type) const {
  if (!type->isIntegerType() || unit().getIntWidth(type) > 64) return {};
  return {unit().getIntWidth(type), type->isSignedIntegerOrEnumerationType()};
}

/// How many operations to count for one operation on a whole object of this type.
double Interpreter::width_of(clang::QualType type) const {
  if (const auto* vector = type->getAs<clang::VectorType>()) return vector->getNumElements();
  if (!type->isAggregateType() || type->isIncompleteType() || !type->isConstantSizeType()) return 1;
  return std::max(static_cast<double>(unit().getTypeSize(type)) / 32, 1.0);
}

const Value** Interpreter::slot_of(const clang::VarDecl* variable) {
  const auto found = frame_->shape.slots.find(variable);
  return found != frame_->shape.slots.end() ? &state().variables[found->second] : nullptr;
}

const Value* Interpreter::converted(const Value* value, clang::QualType type) {
  const IntegerType integer = integer_type(type);
  return integer.bits == 0 && value->type.bits == 0 ? value : values_.convert(value, integer);
}

void Interpreter::charge_access(const clang::Expr& lvalue) {
  const clang::VarDecl* variable = variable_of(lvalue);
  const clang::QualType type = lvalue.getType();
  if (variable == nullptr || !variable->hasLocalStorage() || type.getAddressSpace() == clang::LangAS::opencl_local) {
    work_.fixed += memory_access_cost * width_of(type);
  } else if (type->isAggregateType()) {
    work_.fixed += width_of(type);
  }
}

const Value* Interpreter::evaluate(const clang::Expr& expression) {
  spend();
  const clang::Expr* inner = expression.IgnoreParens();
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(inner)) return evaluate_cast(*cast);
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(inner)) return evaluate_binary(*binary);
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(inner)) return evaluate_unary(*unary);
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(inner)) return evaluate_call(*call);
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(inner)) return evaluate_member(*member);
  if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(inner)) return evaluate_lanes(*lanes);
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(inner)) return evaluate_list(*list);
  if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(inner))
    return evaluate(*literal->getInitializer());
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(inner)) return evaluate_choice(*choice);
  if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(inner)) {
    const clang::Expr* object = subscripted_object(*subscript);
    Sources sources = evaluate(object != nullptr ? *object : *subscript->getBase())->sources;
    sources |= evaluate(*subscript->getIdx())->sources;
    if (object == nullptr) sources |= sources_behind_pointer(inner->getType());
    return unknown(inner->getType(), sources);
  }
  if (const auto* statements = llvm::dyn_cast<clang::StmtExpr>(inner)) {
    run(statements->getSubStmt());
    const bool has_value = !inner->getType()->isVoidType();
    return has_value ? converted(last_statement_value_, inner->getType()) : unknown(inner->getType(), {});
  }
  const bool is_leaf = inner->children().empty() || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(inner);
  return is_leaf ? evaluate_leaf(*inner) : evaluate_other(*inner);
}

const Value* Interpreter::evaluate_leaf(const clang::Expr& expression) {
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression);
  const auto* variable = reference != nullptr ? llvm::dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
  if (const Value** slot = slot_of(variable); slot != nullptr && *slot != nullptr) return *slot;
  const IntegerType type = integer_type(expression.getType());
  if (const auto number = type.bits != 0 ? constant_of(expression, unit()) : std::nullopt) {
    return values_.constant(static_cast<std::int64_t>(number->extOrTrunc(64).getZExtValue()), type);
  }
  const bool is_fixed = variable == nullptr || is_program_constant(*variable);
  return values_.unknown(type, {is_fixed ? 0U : Sources::memory});
}

// For any other expression. It is not known which of its parts run, or in what order.
const Value* Interpreter::evaluate_other(const clang::Expr& expression) {
  Sources sources;
  const bool is_simple = llvm::isa<clang::AsTypeExpr>(expression);
  if (!is_simple) sources = sources_in(expression);
  const Control control = state().control;
  state().control |= Control::hiding(sources);
  for (const clang::Stmt* child : expression.children()) {
    if (!is_simple) forget(effects_.of(expression), sources);
    if (const auto* part = llvm::dyn_cast_or_null<clang::Expr>(child)) sources |= evaluate(*part)->sources;
  }
  state().control = control;
  if (is_simple) return unknown(expression.getType(), sources);
  forget(effects_.of(expression), sources);
  work_.fixed += width_of(expression.getType());
  return unknown(expression.getType(), sources | Sources{Sources::memory});
}

const Value* Interpreter::evaluate_cast(const clang::CastExpr& cast) {
  const Value* value = evaluate(*cast.getSubExpr());
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      charge_access(*cast.getSubExpr());
      return value;
    case clang::CK_NoOp:
      return value;
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
      return converted(value, cast.getType());
    default:
      return unknown(cast.getType(), value->sources);
  }
}

const Value* Interpreter::evaluate_unary(const clang::UnaryOperator& unary) {
  const Value* value = evaluate(*unary.getSubExpr());
  const clang::QualType type = unary.getType();
  const auto with = [&](clang::BinaryOperatorKind operation, std::int64_t number, bool is_first) {
    const Value* constant = values_.constant(number, integer_type(type));
    return operate(operation, type, type, is_first ? constant : value, is_first ? value : constant);
  };
  if (unary.isIncrementDecrementOp()) {
    charge_access(*unary.getSubExpr());
    const Value* changed = with(unary.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, 1, false);
    if (type->isBooleanType()) changed = unknown(type, value->sources);
    changed = assign(*unary.getSubExpr(), value, changed);
    return unary.isPrefix() ? changed : value;
  }
  switch (unary.getOpcode()) {
    case clang::UO_Plus:
      return value;
    case clang::UO_Minus:
      return with(clang::BO_Sub, 0, true);
    case clang::UO_Not:
      return with(clang::BO_Sub, -1, true);
    case clang::UO_LNot:
      return type->isVectorType() ? unknown(type, value->sources) : values_.negation(value);
    case clang::UO_AddrOf:
      return unknown(type, value->sources);
    case clang::UO_Deref:
      return unknown(type, value->sources | sources_behind_pointer(type));
    default:
      return unknown(type, value->sources | Sources{Sources::memory});
  }
}

const Value* Interpreter::evaluate_binary(const clang::BinaryOperator& binary) {
  if (binary.isLogicalOp() && !binary.getType()->isVectorType()) return evaluate_logical(binary);
  const clang::Expr& target = *binary.getLHS();
  const Value* left = evaluate(target);
  const Value* right = evaluate(*binary.getRHS());
  if (binary.isCommaOp()) return right;
  if (const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&binary)) {
    charge_access(target);
    const clang::QualType type = update->getComputationResultType();
    const auto operation = clang::BinaryOperator::getOpForCompoundAssignment(binary.getOpcode());
    return assign(target, left,
                  operate(operation, type, type, converted(left, update->getComputationLHSType()), right));
  }
  if (binary.isAssignmentOp()) return assign(target, left, right);
  return operate(binary.getOpcode(), binary.getType(), target.getType(), left, right);
}

const Value* Interpreter::operate(clang::BinaryOperatorKind operation, clang::QualType result_type,
                                  clang::QualType operand_type, const Value* left, const Value* right) {
  using Op = Value::Op;
  const bool is_division = (operation == clang::BO_Div || operation == clang::BO_Rem) && !right->is_constant();
  work_.fixed += width_of(result_type) * (is_division ? division_cost : 1);
  const IntegerType type = integer_type(result_type);
  const bool is_on_integers = type.bits != 0 && integer_type(operand_type).bits != 0 && right->type.bits != 0;
  if (!is_on_integers) return values_.unknown(type, left->sources | right->sources);
  if ((operation == clang::BO_Or || operation == clang::BO_Xor) && left->is_constant() && right->is_constant()) {
    return values_.constant(operation == clang::BO_Or ? left->number | right->number : left->number ^ right->number,
                            type);
  }
  switch (operation) {
    case clang::BO_Add:
      return values_.make(Op::add, type, left, right);
    case clang::BO_Sub:
      return values_.make(Op::subtract, type, left, right);
    case clang::BO_Mul:
      return values_.make(Op::multiply, type, left, right);
    case clang::BO_Div:
      return values_.make(Op::divide, type, left, right);
    case clang::BO_Rem:
      return values_.make(Op::remainder, type, left, right);
    case clang::BO_And:
      return values_.make(Op::mask, type, left, right);
    case clang::BO_Shl:
    case clang::BO_Shr:
      return values_.shift(operation == clang::BO_Shl, type, left, right);
    case clang::BO_LT:
      return values_.compare(Op::less, left, right);
    case clang::BO_GT:
      return values_.compare(Op::less, right, left);
    case clang::BO_LE:
      return values_.negation(values_.compare(Op::less, right, left));
    case clang::BO_GE:
      return values_.negation(values_.compare(Op::less, left, right));
    case clang::BO_EQ:
      return values_.compare(Op::equal, left, right);
    case clang::BO_NE:
      return values_.negation(values_.compare(Op::equal, left, right));
    default:
      return values_.unknown(type, left->sources | right->sources);
  }
}

const Value* Interpreter::evaluate_logical(const clang::BinaryOperator& binary) {
  // `a || b` is `!(!a && !b)`.
  const auto sensed = [&](const Value* value) {
    return binary.getOpcode() == clang::BO_LAnd ? values_.truth(value) : values_.negation(value);
  };
  const Value* left = sensed(evaluate(*binary.getLHS()));
  const Value* right = left;
  const auto second = [&] {
    right = sensed(evaluate(*binary.getRHS()));
    return always_;
  };
  branch(left, second, [&] { return always_; });
  return sensed(values_.compare(Value::Op::both, left, right));
}

const Value* Interpreter::evaluate_choice(const clang::ConditionalOperator& choice) {
  const Value* condition = evaluate(*choice.getCond());
  const Value* if_true = nullptr;
  const Value* if_false = nullptr;
  const auto first = [&] {
    if_true = evaluate(*choice.getTrueExpr());
    return always_;
  };
  const auto second = [&] {
    if_false = evaluate(*choice.getFalseExpr());
    return always_;
  };
  if (choice.getCond()->getType()->isVectorType()) {
    first();
    second();
    return unknown(choice.getType(), condition->sources | if_true->sources | if_false->sources);
  }
  condition = values_.truth(condition);
  branch(condition, first, second);
  return values_.choice(condition, integer_type(choice.getType()), if_true, if_false);
}

const Value* Interpreter::assign(const clang::Expr& lvalue, const Value* old_value, const Value* value) {
  charge_access(lvalue);
  const Value** slot = slot_of(variable_of(lvalue));
  const clang::QualType type = lvalue.getType();
  if (llvm::isa<clang::DeclRefExpr>(lvalue.IgnoreParens())) {
    value = converted(value, type);
    if (slot != nullptr) *slot = value;
    return value;
  }
  // The old value of a part has the sources of the whole, and of the part's index.
  if (slot != nullptr)
    *slot = values_.unknown({}, old_value->sources | value->sources | (*slot ? (*slot)->sources : Sources{}));
  return unknown(type, value->sources);
}

const Value* Interpreter::part_of_argument(unsigned index, std::int64_t offset, clang::QualType type) {
  const IntegerType integer = integer_type(type);
  const Sources sources{0, argument_bit(index)};
  if (type->isRecordType() || type->isVectorType()) return values_.argument(index, offset);
  if (!type->isArithmeticType() && !type->isArrayType()) return unknown(type, {Sources::table});
  if (integer.bits < 8 || !llvm::isPowerOf2_32(integer.bits)) return unknown(type, sources);
  const auto kind = integer.is_signed ? Terms::Kind::signed_argument : Terms::Kind::unsigned_argument;
  const Formula::Step step{kind, static_cast<std::uint16_t>(index), static_cast<std::uint16_t>(integer.bits / 8),
                           offset};
  return values_.known(terms_.input(step, integer.least(), integer.most()), integer, sources);
}

const Value* Interpreter::evaluate_member(const clang::MemberExpr& member) {
  const Value* whole = evaluate(*member.getBase());
  if (member.isArrow()) return unknown(member.getType(), whole->sources | sources_behind_pointer(member.getType()));
  const auto* field = llvm::dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (whole->op != Value::Op::argument || field == nullptr || field->isBitField()) {
    return unknown(member.getType(), whole->sources);
  }
  const auto offset = static_cast<std::int64_t>(unit().getFieldOffset(field) / 8);
  return part_of_argument(whole->index, whole->number + offset, member.getType());
}

const Value* Interpreter::evaluate_lanes(const clang::ExtVectorElementExpr& lanes) {
  const Value* whole = evaluate(*lanes.getBase());
  const clang::QualType type = lanes.getType();
  if (lanes.isArrow()) return unknown(type, whole->sources | Sources{Sources::memory});
  llvm::SmallVector<std::uint32_t, 16> indexes;
  lanes.getEncodedElementAccess(indexes);
  if (indexes.size() == 1 && whole->op == Value::Op::argument) {
    const auto size = static_cast<std::int64_t>(unit().getTypeSize(type) / 8);
    return part_of_argument(whole->index, whole->number + indexes[0] * size, type);
  }
  const bool is_listed = indexes.size() == 1 && whole->op == Value::Op::lanes && indexes[0] < whole->operands.size();
  return is_listed && whole->operands[indexes[0]] ? whole->operands[indexes[0]] : unknown(type, whole->sources);
}

const Value* Interpreter::evaluate_list(const clang::InitListExpr& list) {
  std::array<const Value*, 4> lanes{};
  const auto* vector = list.getType()->getAs<clang::VectorType>();
  const bool is_lanes = vector != nullptr && vector->getElementType()->isIntegerType() &&
                        vector->getNumElements() == list.getNumInits() && list.getNumInits() <= lanes.size();
  Sources sources;
  for (unsigned index = 0; index < list.getNumInits(); ++index) {
    if (list.getInit(index) == nullptr) continue;
    const Value* part = evaluate(*list.getInit(index));
    sources |= part->sources;
    if (is_lanes) lanes[index] = converted(part, vector->getElementType());
  }
  return is_lanes ? values_.lanes(lanes) : unknown(list.getType(), sources);
}

}  // namespace clslice
