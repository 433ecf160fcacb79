// Abstract interpretation of a kernel: it runs the kernel once for all launches and work-items, on symbolic Values
// instead of numbers.
//
// It takes both sides of each branch, and enters each callee with the values of that call. It runs the body of a loop
// once, with everything that the loop changes made unknown, except for a counter, which gets its whole range.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/analysis/bounds.hpp"
#include "compiler/analysis/syntax.hpp"
#include "compiler/analysis/trip_count.hpp"
#include "compiler/analysis/work.hpp"

namespace clslice {

class Interpreter {
 public:
  /// Thrown when a kernel takes more than its share of the analysis.
  struct TooLarge {};

  Interpreter(WorkFinder& shared, KernelFacts& facts, std::size_t most_effort)
      : shared_(shared), effects_(shared.effects_), facts_(facts), most_effort_(most_effort) {}

  void run_kernel(const clang::FunctionDecl& kernel);
  TripBounds trip_bounds() const;

  std::size_t effort() const { return effort_ + bounds_.effort(); }

 private:
  /// Operations of one work-item. Code without loops only ever adds to `fixed`.
  struct Work {
    double fixed = 0;
    Term varying;
    bool has_loop = false;
    bool is_unbounded = false;
  };

  /// What decides whether a place is reached.
  struct Control {
    Sources sources;         ///< The position is left out if it is only compared with an upper bound.
    ArgumentSet hidden = 0;  ///< The arguments whose effect on it does not show in the formula.

    static Control hiding(const Sources& sources) { return {sources, sources.arguments}; }
    Control operator|(const Control& other) const { return {sources | other.sources, hidden | other.hidden}; }
    Control& operator|=(const Control& other) { return *this = *this | other; }
  };

  struct State {
    std::vector<const Value*> variables;  ///< By slot. Null before the declaration.
    Control control;                      ///< Since the start of the innermost loop's body, or else of the function.
    bool is_reached = true;
  };

  /// How many jumps out of the current statements have been met.
  struct Jumps {
    unsigned breaks = 0;
    unsigned continues = 0;
    unsigned exits = 0;  ///< Returns and gotos.

    unsigned total() const { return breaks + continues + exits; }
  };

  struct Frame {
    const clang::FunctionDecl& function;
    const FunctionShape& shape;
    Frame* caller = nullptr;
    State state;
    Jumps jumps;
    Control continued;  ///< Of the innermost loop's continue statements.
    const Value* result = nullptr;
  };

  using Action = llvm::function_ref<void()>;

  // work.cpp
  void spend(std::size_t effort = 1);
  Work measured(Action action);
  Work sum(const Work& a, const Work& b);
  Work larger(const Work& a, const Work& b);
  Work gated(const Term& condition, const Work& work);
  Work repeated(const std::optional<Term>& times, const Work& work);
  std::optional<Term> total(const Work& work);
  void record_loop(const clang::Stmt& place, const std::string& what, const std::optional<Term>& trips);
  void judge_loop(const clang::Stmt& place, const std::string& what, const Work& work, Control own,
                  bool leaves_on_data);
  void give_up_on(const clang::Stmt& place, const std::string& what);
  void write_facts(const clang::FunctionDecl& kernel);

  // interpreter_statements.cpp. Running a statement returns a term that is zero in the launches that never get past it.
  const Value* run_function(const clang::FunctionDecl& function, const std::vector<const Value*>& arguments);
  Term run(const clang::Stmt* statement);
  Term run_block(const clang::CompoundStmt& block);
  void run_labelled_block(const clang::CompoundStmt& block, const Control& control);
  void run_switch(const clang::SwitchStmt& statement);
  void run_jump(const clang::Stmt& jump);
  void declare(const clang::DeclStmt& declarations);
  Term branch(const Value* condition, llvm::function_ref<Term()> if_true, llvm::function_ref<Term()> if_false);
  void merge(const Value* condition, State if_true);
  Sources sources_if(const Value* condition, bool holds);
  Sources sources_in(const clang::Stmt& statement);
  void forget(const Effects& effects, const Sources& sources);

  // interpreter_loops.cpp
  struct Count {
    std::optional<Term> trips;
    std::string why_not;
    Sources sources;                                             ///< Of the trips.
    Sources other_tests;                                         ///< Of the conditions that may end the loop sooner.
    std::vector<std::pair<std::size_t, const Value*>> counters;  ///< Slots and their ranges.
    const Value* final_value = nullptr;  ///< Of the counter, if there is one test and nothing else ends the loop.
  };
  /// Everything that can affect a loop's test, from before the loop or in any iteration.
  struct TestInputs {
    std::set<const clang::VarDecl*> variables;
    Sources sources;
  };
  void run_loop(const Loop& loop);
  TestInputs inputs_of_test(const Loop& loop);
  void forget_loop(const Loop& loop, const State& entry, const Sources& sources);
  void forget_loop(const Loop& loop, const State& entry, const Sources& sources, const TestInputs& inputs);
  Count count_loop(const Loop& loop, const Value* test, const State& entry, const State& head, const Sources& sources);
  TripCount count_by(const Loop& loop, const Value* test, std::size_t slot, Counter counter, const State& entry,
                     const Sources& sources);
  const clang::Expr* only_change_of(const Loop& loop, const clang::VarDecl& variable);

  // interpreter_expressions.cpp. Evaluating an lvalue returns the value that it holds.
  const Value* evaluate(const clang::Expr& expression);
  const Value* evaluate_leaf(const clang::Expr& expression);
  const Value* evaluate_cast(const clang::CastExpr& cast);
  const Value* evaluate_unary(const clang::UnaryOperator& unary);
  const Value* evaluate_binary(const clang::BinaryOperator& binary);
  const Value* evaluate_logical(const clang::BinaryOperator& binary);
  const Value* evaluate_choice(const clang::ConditionalOperator& choice);
  const Value* evaluate_member(const clang::MemberExpr& member);
  const Value* evaluate_lanes(const clang::ExtVectorElementExpr& lanes);
  const Value* evaluate_list(const clang::InitListExpr& list);
  const Value* evaluate_other(const clang::Expr& expression);
  const Value* operate(clang::BinaryOperatorKind operation, clang::QualType type, clang::QualType operand_type,
                       const Value* left, const Value* right);
  const Value* assign(const clang::Expr& lvalue, const Value* old_value, const Value* value);
  const Value* part_of_argument(unsigned index, std::int64_t offset, clang::QualType type);
  const Value* converted(const Value* value, clang::QualType type);
  const Value* unknown(clang::QualType type, const Sources& sources) {
    return values_.unknown(integer_type(type), sources);
  }
  IntegerType integer_type(clang::QualType type) const;
  double width_of(clang::QualType type) const;
  void charge_access(const clang::Expr& lvalue);
  const Value** slot_of(const clang::VarDecl* variable);

  // interpreter_calls.cpp
  const Value* evaluate_call(const clang::CallExpr& expression);
  const Value* call_function(const Call& call, const std::vector<const Value*>& arguments);
  const Value* call_builtin(const Call& call, const std::vector<const Value*>& arguments);
  const Value* integer_builtin(const std::string& name, IntegerType type, const std::vector<const Value*>& arguments);
  const Value* short_product(IntegerType type, const Value* left, const Value* right);
  const Value* work_item_value(WorkItemFunction function, unsigned dimension, IntegerType type);

  State& state() { return frame_->state; }
  const clang::ASTContext& unit() const { return frame_->function.getASTContext(); }

  struct LoopRecord {
    Finding place;
    std::optional<Term> trips;  ///< The maximum over all calls.
  };

  WorkFinder& shared_;
  EffectFinder& effects_;
  KernelFacts& facts_;
  const std::size_t most_effort_;
  std::size_t effort_ = 0;

  Terms terms_;
  Values values_;
  Bounds bounds_{terms_};
  const Term always_ = terms_.constant(1);
  std::map<std::pair<WorkItemFunction, unsigned>, const Value*> work_item_values_;

  Frame* frame_ = nullptr;
  Control outer_control_;  ///< What the state's own control leaves out.
  Work work_;
  const Value* last_statement_value_ = nullptr;
  ArgumentSet steering_ = 0;
  std::vector<LoopRecord> loops_;
  std::map<const clang::Stmt*, std::size_t> loop_indexes_;
};

}  // namespace clslice
