#include <utility>

#include "compiler/analysis/interpreter.hpp"

namespace clslice {
namespace {

/// As in `(uint)(i - from) < count`, which is a lower bound on `i` as well.
bool wraps_below_zero(const Value* value) {
  if (value->type.is_signed) return false;
  if (value->op == Value::Op::convert) value = value->operands[0];
  return value->op == Value::Op::subtract && value->operands[0]->sources.has(Sources::position);
}

}  // namespace

const Value* Interpreter::run_function(const clang::FunctionDecl& function,
                                       const std::vector<const Value*>& arguments) {
  const Control outer = outer_control_;
  if (frame_ != nullptr) outer_control_ |= state().control;
  Frame frame{function, effects_.shape_of(function), frame_, {}, {}, {}};
  frame_ = &frame;
  frame.state.variables.resize(frame.shape.slots.size());
  for (unsigned index = 0; index < function.getNumParams(); ++index) {
    const clang::ParmVarDecl* parameter = function.getParamDecl(index);
    if (const Value** slot = slot_of(parameter)) {
      *slot = index < arguments.size() ? converted(arguments[index], parameter->getType())
                                       : unknown(parameter->getType(), {Sources::memory});
    }
  }
  const clang::Stmt* wild_jump = frame.shape.wild_jump;
  if (wild_jump != nullptr && effects_.of_call(function).may_repeat) {
    give_up_on(*wild_jump, "a jump backwards, or into or out of a statement");
  } else if (wild_jump != nullptr) {
    // Nothing repeats, so no part runs twice.
    constexpr double most_expensive_node = 40;
    work_.fixed += most_expensive_node * effects_.of_call(function).size;
  } else {
    run(function.getBody());
  }
  const Value* result = frame.result != nullptr ? frame.result : unknown(function.getReturnType(), {Sources::memory});
  frame_ = frame.caller;
  outer_control_ = outer;
  return result;
}

Term Interpreter::run(const clang::Stmt* statement) {
  if (statement == nullptr) return always_;
  spend();
  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
    last_statement_value_ = evaluate(*expression);
  } else if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(statement)) {
    return run_block(*block);
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    declare(*declarations);
  } else if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(statement)) {
    return branch(
        values_.truth(evaluate(*choice->getCond())), [&] { return run(choice->getThen()); },
        [&] { return run(choice->getElse()); });
  } else if (const auto loop = loop_of(*statement)) {
    run_loop(*loop);
  } else if (const auto* cases = llvm::dyn_cast<clang::SwitchStmt>(statement)) {
    run_switch(*cases);
  } else if (llvm::isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt, clang::GotoStmt>(statement)) {
    run_jump(*statement);
    return {};
  } else {
    const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(statement);
    if (assembly != nullptr && assembly_of(*assembly) != Assembly::arithmetic)
      give_up_on(*statement, "inline assembly");
    if (assembly != nullptr) work_.fixed += 2;
    for (const clang::Stmt* child : statement->children()) run(child);
  }
  return always_;
}

Term Interpreter::run_block(const clang::CompoundStmt& block) {
  if (llvm::any_of(block.body(), [](const clang::Stmt* child) { return without_labels(child) != child; })) {
    run_labelled_block(block, {});
    return always_;
  }
  // The work after a statement such as `if (mode == 0) return` counts only in the launches that get past it.
  std::vector<std::pair<Work, Term>> gates;
  Term onward = always_;
  for (const clang::Stmt* child : block.body()) {
    const Term past = run(child);
    if (!state().is_reached) {
      onward = {};
      break;
    }
    if (past.step == always_.step) continue;
    gates.emplace_back(std::exchange(work_, {}), past);
    onward = terms_.make(Terms::Kind::when, onward, past);
  }
  for (const auto& [before, past] : llvm::reverse(gates)) work_ = sum(before, gated(past, work_));
  return onward;
}

// The state at a label is the state at the block's start, with everything that the block may change on the way made
// unknown.
void Interpreter::run_labelled_block(const clang::CompoundStmt& block, const Control& control) {
  const Sources sources = sources_in(block) | control.sources;
  const State start = state();
  const unsigned exits = frame_->jumps.exits;
  const Work outside = std::exchange(work_, {});
  Work worst;  // The most work of the stretches that end in a break. Only one of them runs, unless a goto joins them.
  for (const clang::Stmt* child : block.body()) {
    const clang::Stmt* statement = without_labels(child);
    if (statement != child) {
      if (!state().is_reached && frame_->jumps.exits == exits) worst = larger(worst, std::exchange(work_, {}));
      const bool may_be_goto = !llvm::isa<clang::SwitchCase>(child) || frame_->jumps.exits != exits;
      const Control reach = state().control | control | (may_be_goto ? Control::hiding(sources) : Control{});
      state() = {start.variables, reach, true};
      forget(effects_.of(block), sources);
    }
    if (state().is_reached) run(statement);
  }
  work_ = sum(outside, larger(worst, work_));
}

void Interpreter::run_switch(const clang::SwitchStmt& statement) {
  const Control control = Control::hiding(evaluate(*statement.getCond())->sources);
  const Sources sources = sources_in(*statement.getBody()) | control.sources;
  const State start = state();
  const Jumps jumps = frame_->jumps;
  work_.fixed += 2;
  if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(statement.getBody())) run_labelled_block(*block, control);
  frame_->jumps.breaks = jumps.breaks;
  state() = start;
  forget(effects_.of(*statement.getBody()), sources);
  if (frame_->jumps.total() != jumps.total()) state().control |= Control::hiding(sources);
}

void Interpreter::run_jump(const clang::Stmt& jump) {
  Frame& frame = *frame_;
  if (llvm::isa<clang::BreakStmt>(jump)) {
    ++frame.jumps.breaks;
  } else if (llvm::isa<clang::ContinueStmt>(jump)) {
    ++frame.jumps.continues;
    frame.continued |= state().control;
  } else {
    ++frame.jumps.exits;
  }
  const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&jump);
  if (exit != nullptr && exit->getRetValue() != nullptr) {
    const Value* value = evaluate(*exit->getRetValue());
    if (frame.result != nullptr) {
      const Value* which = values_.unknown(Values::condition_type, sources_in(*frame.function.getBody()));
      value = values_.choice(which, integer_type(frame.function.getReturnType()), frame.result, value);
    }
    frame.result = value;
  }
  state().is_reached = false;
}

void Interpreter::declare(const clang::DeclStmt& declarations) {
  for (const clang::Decl* declaration : declarations.decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->hasLocalStorage()) continue;
    const clang::QualType type = variable->getType();
    if (const Value** slot = slot_of(variable)) *slot = nullptr;
    const Value* value = variable->hasInit() ? evaluate(*variable->getInit()) : unknown(type, {});
    if (variable->hasInit() && type->isAggregateType()) work_.fixed += width_of(type);
    if (const Value** slot = slot_of(variable)) *slot = converted(value, type);
  }
}

Term Interpreter::branch(const Value* condition, llvm::function_ref<Term()> if_true,
                         llvm::function_ref<Term()> if_false) {
  if (condition->is_constant()) return condition->number != 0 ? if_true() : if_false();
  spend(state().variables.size() / 16);
  work_.fixed += 1;

  // A condition on arguments alone goes into the formula. Where it has no value, both sides count.
  Term holds = always_;
  Term fails = always_;
  const auto truth = condition->sources.flags == 0 ? bounds_.exactly(condition) : std::nullopt;
  if (truth) {
    holds = terms_.sealed(*truth);
    fails = terms_.sealed(terms_.make(Terms::Kind::subtract, always_, *truth));
  }
  const State start = state();
  const unsigned jumps = frame_->jumps.total();
  const auto take = [&](llvm::function_ref<Term()> side, bool sense, Term& taken) {
    const Sources sources = sources_if(condition, sense);
    state().control |= truth ? Control{sources, 0} : Control::hiding(sources);
    Term past;
    Work work = gated(taken, measured([&] { past = side(); }));
    taken = terms_.make(Terms::Kind::when, past, taken);
    return work;
  };
  const Work true_work = take(if_true, true, holds);
  State after_true = std::exchange(state(), start);
  const Work false_work = take(if_false, false, fails);
  work_ = sum(work_, larger(true_work, false_work));
  merge(condition, std::move(after_true));
  if (frame_->jumps.total() != jumps) return terms_.make(Terms::Kind::maximum, holds, fails);
  state().control = start.control;
  return always_;
}

void Interpreter::merge(const Value* condition, State if_true) {
  State& merged = state();
  if (!if_true.is_reached) return;
  if (!merged.is_reached) {
    merged = std::move(if_true);
    return;
  }
  merged.control |= if_true.control;
  if (merged.variables == if_true.variables) return;
  for (std::size_t slot = 0; slot < merged.variables.size(); ++slot) {
    const Value*& value = merged.variables[slot];
    const Value* other = if_true.variables[slot];
    if (value == other) continue;
    // A variable that only one side declares is out of scope from here on.
    const IntegerType type = integer_type(frame_->shape.variables[slot]->getType());
    value = value != nullptr && other != nullptr ? values_.choice(condition, type, other, value) : nullptr;
  }
}

Sources Interpreter::sources_if(const Value* condition, bool holds) {
  Sources sources = condition->sources;
  if (!sources.has(Sources::position) || sources.has(Sources::memory)) return sources;
  spend();
  const auto& [first, second, third, fourth] = condition->operands;
  if (condition->op == Value::Op::negation) return sources_if(first, !holds);
  if (condition->op == Value::Op::both) return sources_if(first, holds) | sources_if(second, holds);
  if (condition->op != Value::Op::less) return sources;
  const Value* low = holds ? first : second;
  const Value* high = holds ? second : first;
  if (!wraps_below_zero(low) && !bounds_.may_rise(values_.minus(high, low))) sources.flags &= ~Sources::position;
  return sources;
}

Sources Interpreter::sources_in(const clang::Stmt& statement) {
  const Effects& effects = effects_.of(statement);
  spend(effects.reads.size() / 4);
  Sources sources = effects.sources;
  for (const clang::VarDecl* variable : effects.reads) {
    const Value** slot = slot_of(variable);
    if (slot == nullptr && !is_program_constant(*variable)) {
      sources.flags |= Sources::memory;
    } else if (slot != nullptr && *slot != nullptr) {
      sources |= (*slot)->sources;
    }
  }
  return sources;
}

void Interpreter::forget(const Effects& effects, const Sources& sources) {
  spend(effects.writes.size());
  for (const auto& [variable, places] : effects.writes) {
    if (const Value** slot = slot_of(variable)) *slot = unknown(variable->getType(), sources);
  }
}

}  // namespace clslice
