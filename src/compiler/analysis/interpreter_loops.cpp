#include <utility>

#include "compiler/analysis/interpreter.hpp"

namespace clslice {
namespace {

/// The conditions that must all hold for `test` to hold.
void split_test(const Value* test, std::vector<const Value*>& parts) {
  constexpr std::size_t most_parts = 8;
  if (test->op != Value::Op::both || parts.size() >= most_parts) return parts.push_back(test);
  split_test(test->operands[0], parts);
  split_test(test->operands[1], parts);
}

/// The statements of a loop's body, or the whole body if a jump can land between them.
std::vector<const clang::Stmt*> steps_of_body(const Loop& loop) {
  const auto* block = llvm::dyn_cast<clang::CompoundStmt>(loop.body);
  const auto is_labelled = [](const clang::Stmt* child) { return without_labels(child) != child; };
  if (block == nullptr || llvm::any_of(block->body(), is_labelled)) return {loop.body};
  return {block->body_begin(), block->body_end()};
}

}  // namespace

void Interpreter::run_loop(const Loop& loop) {
  run(loop.start);
  if (!loop.tests_last && is_constant_false(loop.test, unit())) return;
  const bool is_once = is_single_pass(*loop.whole);
  const State entry = state();
  Sources sources = {is_once ? 0U : Sources::carried};
  for (const clang::Stmt* part : loop.repeated_parts()) sources |= sources_in(*part);

  const Control outer = std::exchange(outer_control_, outer_control_ | entry.control);
  const Control continued = std::exchange(frame_->continued, {});
  const Jumps jumps = frame_->jumps;
  state().control = {};

  // The test runs once more than the body, so its work is counted with no knowledge of the counter.
  Count count;
  Work test_work;
  if (!is_once) {
    const TestInputs inputs = inputs_of_test(loop);
    forget_loop(loop, entry, sources, inputs);
    const State head = state();
    const Value* test = values_.constant(1);
    if (loop.test != nullptr) test_work = measured([&] { test = values_.truth(evaluate(*loop.test)); });
    count = count_loop(loop, test, entry, head, sources);
    if (!count.trips) count.sources = inputs.sources;
    forget_loop(loop, entry, sources, inputs);
    for (const auto& [slot, value] : count.counters) state().variables[slot] = value;
    if (loop.test != nullptr && !loop.tests_last && !effects_.of(*loop.test).writes.empty()) {
      measured([&] { evaluate(*loop.test); });
    }
    record_loop(*loop.whole, count.trips ? "a loop" : "a loop: " + count.why_not, count.trips);
  }
  Control staying;  // What decides whether an iteration leads to the next test.
  Work work = measured([&] {
    run(loop.body);
    staying = Control::hiding((state().control | frame_->continued).sources);
    if (loop.step == nullptr) return;
    forget_loop(loop, entry, sources);
    evaluate(*loop.step);
  });
  const bool leaves_function = frame_->jumps.exits != jumps.exits;
  const bool has_break = leaves_function || frame_->jumps.breaks != jumps.breaks;
  const bool is_straight = is_once && frame_->jumps.total() == jumps.total();

  if (!is_straight) forget_loop(loop, entry, sources);
  if (count.final_value != nullptr && !has_break) state().variables[count.counters.front().first] = count.final_value;
  state().control = entry.control;
  outer_control_ = outer;
  frame_->continued = continued;
  frame_->jumps.breaks = jumps.breaks;
  frame_->jumps.continues = jumps.continues;

  Control own{count.sources, count.sources.arguments & ~(count.trips ? terms_.arguments_in(*count.trips) : 0)};
  if (!is_once) {
    work = sum(test_work, repeated(count.trips, sum(sum(work, test_work), {1, {}})));
    own |= Control::hiding(count.other_tests);
    if (has_break) own |= staying;
    const bool leaves_on_data =
        count.other_tests.has(Sources::carried) || (has_break && staying.sources.has(Sources::carried));
    judge_loop(*loop.whole, "a loop", work, own, !count.trips || leaves_on_data);
  }
  if (leaves_function) state().control |= Control::hiding((own | staying).sources);
  work_ = sum(work_, work);
}

void Interpreter::forget_loop(const Loop& loop, const State& entry, const Sources& sources) {
  state() = {entry.variables, {}, true};
  for (const clang::Stmt* part : loop.repeated_parts()) forget(effects_.of(*part), sources);
}

void Interpreter::forget_loop(const Loop& loop, const State& entry, const Sources& sources, const TestInputs& inputs) {
  forget_loop(loop, entry, sources);
  for (std::size_t slot = 0; slot < entry.variables.size(); ++slot) {
    const clang::VarDecl* variable = frame_->shape.variables[slot];
    if (state().variables[slot] != entry.variables[slot] && inputs.variables.count(variable) != 0) {
      state().variables[slot] = unknown(variable->getType(), inputs.sources);
    }
  }
}

// A statement matters if it sets an input, or if it can skip a later statement that does. The state must be that at the
// loop's entry.
Interpreter::TestInputs Interpreter::inputs_of_test(const Loop& loop) {
  TestInputs inputs{{}, {Sources::carried}};
  if (loop.test == nullptr) return inputs;
  std::set<const clang::Stmt*> counted;
  const auto count = [&](const clang::Stmt* part) {
    if (!counted.insert(part).second) return;
    inputs.sources |= sources_in(*part);
    inputs.variables.insert(effects_.of(*part).reads.begin(), effects_.of(*part).reads.end());
  };
  const auto sets_input = [&](const clang::Stmt* part) {
    spend();
    return llvm::any_of(effects_.of(*part).writes,
                        [&](const auto& write) { return inputs.variables.count(write.first); });
  };
  count(loop.test);
  const std::vector<const clang::Stmt*> body = steps_of_body(loop);
  for (std::size_t before = 0; before != counted.size();) {
    before = counted.size();
    if (loop.step != nullptr && sets_input(loop.step)) count(loop.step);
    bool is_before_input = false;
    for (const clang::Stmt* part : llvm::reverse(body)) {
      if (!sets_input(part) && !(is_before_input && effects_.of(*part).has_continue)) continue;
      count(part);
      is_before_input = true;
    }
  }
  return inputs;
}

Interpreter::Count Interpreter::count_loop(const Loop& loop, const Value* test, const State& entry, const State& head,
                                           const Sources& sources) {
  Count count;
  if (test->is_constant() && test->number == 0) {
    count.trips = terms_.constant(loop.tests_last ? 1 : 0);
    return count;
  }
  count.why_not = test->is_constant() ? "it has no test" : "its test has no counter of its own";
  std::vector<const Value*> parts;
  split_test(test, parts);
  for (const Value* part : parts) {
    TripCount found;
    for (std::size_t slot = 0; slot < head.variables.size() && !found.trips; ++slot) {
      const Value* start = entry.variables[slot];
      const Value* tested = head.variables[slot];
      if (start == nullptr || start == tested || tested->type.bits < 8 || !tests(part, tested, values_)) continue;
      found = count_by(loop, part, slot, {start, tested}, entry, sources);
      if (found.trips) {
        count.counters.emplace_back(slot, found.value);
        if (parts.size() == 1) count.final_value = found.final_value;
      } else {
        count.why_not = found.why_not;
      }
    }
    if (found.trips) {
      count.trips = count.trips ? terms_.make(Terms::Kind::minimum, *count.trips, *found.trips) : *found.trips;
      count.sources |= found.sources;
    } else {
      count.other_tests |= part->sources;
    }
  }
  return count;
}

TripCount Interpreter::count_by(const Loop& loop, const Value* test, std::size_t slot, Counter counter,
                                const State& entry, const Sources& sources) {
  const clang::Expr* change = only_change_of(loop, *frame_->shape.variables[slot]);
  if (change == nullptr) return {std::nullopt, "its counter changes in several places, or not always", nullptr, {}};
  forget_loop(loop, entry, sources);
  counter.before = state().variables[slot];
  measured([&] { evaluate(*change); });
  counter.after = state().variables[slot];
  counter.changes_in_test = change == loop.test;
  counter.tests_last = loop.tests_last;
  return count_trips(test, counter, values_, bounds_, terms_);
}

/// The expression that makes all of the loop's writes to the variable, provided that no iteration can skip it and
/// continue.
const clang::Expr* Interpreter::only_change_of(const Loop& loop, const clang::VarDecl& variable) {
  unsigned writes = 0;
  for (const clang::Stmt* part : loop.repeated_parts()) writes += effects_.of(*part).writes.lookup(&variable);

  std::vector<const clang::Stmt*> candidates = steps_of_body(loop);
  candidates.insert(candidates.begin(), {loop.test, loop.step});
  for (const clang::Stmt* candidate : candidates) {
    if (candidate == nullptr) continue;
    const Effects& effects = effects_.of(*candidate);
    if (effects.writes.lookup(&variable) == writes) return llvm::dyn_cast<clang::Expr>(candidate);
    if (effects.has_continue) break;
  }
  return nullptr;
}

}  // namespace clslice
