#include <algorithm>

#include "compiler/analysis/interpreter.hpp"
#include "compiler/analysis/patterns.hpp"

namespace clslice {
namespace {

/// A function with no loop and with more nodes than this is interpreted once, and not for each call. That suits the
/// rounds of a hash function, while the small helpers that compute a loop's bound are still followed.
constexpr double largest_followed_function = 300;

Sources sources_of_all(const std::vector<const Value*>& values) {
  Sources sources;
  for (const Value* value : values) sources |= value->sources;
  return sources;
}

}  // namespace

const Value* Interpreter::evaluate_call(const clang::CallExpr& expression) {
  std::vector<const Value*> arguments;
  for (const clang::Expr* argument : expression.arguments()) arguments.push_back(evaluate(*argument));
  const Call call = shared_.graph_.resolve(expression);
  if (call.callee != nullptr && llvm::isa<clang::DeclRefExpr>(expression.getCallee()->IgnoreParenImpCasts())) {
    const Value* result = call.definition != nullptr ? call_function(call, arguments) : call_builtin(call, arguments);
    if (result != nullptr) return converted(result, expression.getType());
  } else {
    give_up_on(expression, "a call of a block or through a pointer");
  }
  return unknown(expression.getType(), {Sources::memory});
}

const Value* Interpreter::call_function(const Call& call, const std::vector<const Value*>& arguments) {
  const clang::FunctionDecl& function = *call.definition;
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->caller) {
    if (&frame->function != &function) continue;
    give_up_on(*call.expression, "a recursive call of " + function.getNameAsString());
    return nullptr;
  }
  const Effects& effects = effects_.of_call(function);
  if (effects.may_repeat || effects.size <= largest_followed_function) return run_function(function, arguments);

  if (shared_.fixed_costs_.count(&function) == 0) {
    const double cost = measured([&] { run_function(function, {}); }).fixed;
    shared_.fixed_costs_[&function] = cost;
  }
  work_.fixed += shared_.fixed_costs_[&function];
  return unknown(call.expression->getType(), sources_of_all(arguments) | effects.sources);
}

const Value* Interpreter::call_builtin(const Call& call, const std::vector<const Value*>& arguments) {
  const EffectFinder::Callee& callee = effects_.builtin(*call.callee);
  const clang::CallExpr& place = *call.expression;
  const Builtin::Kind kind = callee.builtin.kind;
  const IntegerType type = integer_type(place.getType());
  if (kind == Builtin::Kind::unknown || kind == Builtin::Kind::enqueue) {
    give_up_on(place, "a call of " + callee.name);
    return nullptr;
  }
  double width = width_of(place.getType());
  for (const clang::Expr* argument : place.arguments()) {
    const clang::QualType pointee = argument->getType()->getPointeeType();
    width = std::max(width, width_of(!pointee.isNull() && pointee->isVectorType() ? pointee : argument->getType()));
  }
  work_.fixed += callee.builtin.cost * width;

  if ((kind == Builtin::Kind::group_copy || kind == Builtin::Kind::copy) && arguments.size() > 2) {
    // A driver may leave the whole copy to one item.
    auto length = bounds_.upper(arguments[2]);
    if (length && terms_.is_hopeless(*length)) length.reset();
    if (length) length = terms_.make(Terms::Kind::maximum, *length, 0);
    const Work work = repeated(length, {callee.builtin.cost * width, {}});
    Sources sources = arguments[2]->sources;
    if (!bounds_.may_rise(arguments[2])) sources.flags &= ~Sources::position;
    record_loop(place, length ? callee.name : callee.name + ": its length has no formula", length);
    judge_loop(place, "a copy", work, {sources, sources.arguments & ~(length ? terms_.arguments_in(*length) : 0)},
               !length);
    work_ = sum(work_, work);
  } else if (callee.work_item && arguments.size() == 1 && arguments[0]->is_constant()) {
    const auto dimension = static_cast<std::uint64_t>(arguments[0]->number);
    if (dimension < 3) return work_item_value(*callee.work_item, static_cast<unsigned>(dimension), type);
  } else if (type.bits != 0 && llvm::all_of(arguments, [](const Value* value) { return value->type.bits != 0; })) {
    if (const Value* result = integer_builtin(callee.name, type, arguments)) return result;
  }
  return values_.unknown(type, sources_of_all(arguments) | callee.sources);
}

const Value* Interpreter::integer_builtin(const std::string& name, IntegerType type,
                                          const std::vector<const Value*>& arguments) {
  using Op = Value::Op;
  if (arguments.size() == 1) {
    const Value* value = arguments[0];
    if (name == "abs") return values_.make(Op::maximum, type, value, values_.minus(values_.constant(0), value));
    if (matches(name, "convert_*") && !matches(name, "*_sat*")) return values_.convert(value, type);
  } else if (arguments.size() == 2 && (name == "min" || name == "max")) {
    return values_.make(name == "min" ? Op::minimum : Op::maximum, type, arguments[0], arguments[1]);
  } else if (arguments.size() == 3 && name == "clamp") {
    return values_.make(Op::minimum, type, values_.make(Op::maximum, type, arguments[0], arguments[1]), arguments[2]);
  } else if ((arguments.size() == 2 && name == "mul24") || (arguments.size() == 3 && name == "mad24")) {
    const Value* product = short_product(type, arguments[0], arguments[1]);
    return product != nullptr && name == "mad24" ? values_.make(Op::add, type, product, arguments[2]) : product;
  }
  return nullptr;
}

/// Drivers agree on mul24 only for factors that fit in 24 bits. Returns null if the factors cannot fit.
const Value* Interpreter::short_product(IntegerType type, const Value* left, const Value* right) {
  const IntegerType holder{24, type.is_signed};
  Term fits;
  for (const Value* factor : {left, right}) {
    const auto low = bounds_.lower(factor);
    const auto high = low ? bounds_.upper(factor) : std::nullopt;
    if (!high) return nullptr;
    fits = under(fits, terms_.demand_order(terms_.constant(holder.least()), *low));
    fits = under(fits, terms_.demand_order(*high, terms_.constant(holder.most())));
  }
  if (terms_.is_hopeless(fits)) return nullptr;
  const Value* product = values_.make(Value::Op::multiply, type, left, right);
  return fits.demands.empty() ? product : values_.between(product, product, type, {}, fits);
}

const Value* Interpreter::work_item_value(WorkItemFunction function, unsigned dimension, IntegerType type) {
  using Kind = Terms::Kind;
  const Value*& value = work_item_values_[{function, dimension}];
  if (value != nullptr) return value;
  const auto size = [&](Kind kind, double least) {
    return terms_.input({kind, static_cast<std::uint16_t>(dimension), 0, 0}, least, type.most());
  };
  const auto part = [&](WorkItemFunction other) { return work_item_value(other, dimension, type); };
  const auto index = [&](const Value* first, const Value* count, Sources::Flag flag) {
    return values_.between(first, values_.minus(values_.plus(first, count), values_.constant(1)), type, {flag});
  };
  switch (function) {
    case WorkItemFunction::global_size:
      return value = values_.known(size(Kind::global_size, 1), type, {});
    case WorkItemFunction::global_offset:
      return value = values_.known(size(Kind::global_offset, 0), type, {});
    case WorkItemFunction::local_size:
    case WorkItemFunction::enqueued_local_size:
      return value = values_.known(size(Kind::local_size, 1), type, {});
    case WorkItemFunction::num_groups:
      return value = values_.known(terms_.make(Kind::divide_up, size(Kind::global_size, 1), size(Kind::local_size, 1)),
                                   type, {});
    case WorkItemFunction::global_id:
      return value =
                 index(part(WorkItemFunction::global_offset), part(WorkItemFunction::global_size), Sources::position);
    case WorkItemFunction::group_id:
      return value = index(values_.constant(0), part(WorkItemFunction::num_groups), Sources::position);
    case WorkItemFunction::local_id:
      return value = index(values_.constant(0), part(WorkItemFunction::local_size), Sources::lane);
    default:
      return values_.unknown(type, {Sources::position});
  }
}

}  // namespace clslice
