#pragma once

#include <deque>

#include "compiler/suspend/block.hpp"
#include "compiler/suspend/counted_loop.hpp"
#include "compiler/suspend/instance.hpp"
#include "compiler/suspend/plan.hpp"
#include "compiler/suspend/type_names.hpp"

namespace clslice::suspend {

/// Rewrites the body of a kernel so that a work-item can leave it at a *stop*, and later skip ahead to that stop.
///
/// Each function that contains a stop is inlined. Each variable that is in scope at a stop gets a unique name, and its
/// declaration is moved ahead of the code that is skipped. All other text is copied as it was written, so that drivers
/// round its arithmetic as before. Its members throw Refusal.
class Rewriter {
 public:
  struct Body {
    std::string declarations;  ///< They belong in the kernel's outermost block.
    std::string code;          ///< It ends with the label that each return of the kernel goes to.
    std::string header;        ///< All the text before the parameters' closing parenthesis.
  };

  /// With `is_by_group`, variables keep their values when an item leaves the code and enters it again.
  Rewriter(const Outline& outline, const Plan& plan, bool is_by_group);

  Body rewrite(const clang::FunctionDecl& kernel);

  /// Stop n is at stops()[n - 1].
  const std::vector<Tick>& stops() const { return stops_; }
  const std::deque<Variable>& variables() const { return variables_; }
  const std::map<const clang::FunctionDecl*, FunctionText>& texts() const { return texts_; }
  const TypeNames& types() const { return types_; }

 private:
  // rewriter.cpp: blocks, stops and functions.
  Block& block() { return blocks_.back(); }
  std::string in_block(llvm::function_ref<void()> write);
  void add_stopping(std::string code) { block().add_stopping(std::move(code), stops_.size()); }
  std::string new_stop(const char* macro, clang::SourceLocation place);
  std::string new_name(const char* kind);
  std::string render(Span span);
  std::string render(const clang::Stmt& code) { return render(instance_->text.span_of(code)); }
  Instance& new_instance(const clang::FunctionDecl& definition, const clang::CallExpr* call);
  void write_function(Instance& instance, const clang::FunctionDecl& definition);
  void inline_call(const clang::CallExpr& call);

  // rewriter_variables.cpp
  void use(Variable& variable);
  void extend_over_loop(Tick loop_begin);
  bool is_fixed(const clang::Expr& value) const;
  Variable& new_variable(const std::string& name, clang::QualType type, clang::SourceLocation place);
  Variable& new_variable(const clang::VarDecl& declaration, Instance& owner);
  Variable& new_temporary(const clang::Expr& value);
  void declare(Variable& variable, const std::string& initialiser = "");
  void define(const clang::VarDecl& declaration, Instance& owner, const clang::Expr* value);
  void assign(Variable& variable, const clang::Expr& value);
  void define_argument(const clang::ParmVarDecl& parameter);
  void define_type(const clang::TypeDecl& type);

  // rewriter_statements.cpp
  void write(const clang::Stmt* statement);
  void write_plain(const clang::Stmt& statement);
  void redirect_jumps(const clang::Stmt* code, bool takes_break, bool takes_continue);
  void write_declarations(const clang::DeclStmt& statement);
  void write_branches(const clang::Expr& condition, llvm::function_ref<void()> write_then,
                      llvm::function_ref<void()> write_else);
  void write_switch(const clang::SwitchStmt& statement);
  void write_label(const clang::LabelStmt& statement);

  // rewriter_loops.cpp
  void write_loop(const Loop& loop, const std::string& hint);
  void write_test(const clang::Expr* test);
  void write_body(const Loop& loop);
  void write_outer_loop(const Loop& loop);
  void write_innermost_loop(const Loop& loop, const std::string& hint);
  void write_counted_loop(const Loop& loop, const CountedLoop& counted, const std::string& hint);

  // rewriter_expressions.cpp
  void write_expression(const clang::Expr* expression);
  void lift(const clang::Expr& expression);
  void lift_operands(const clang::Expr& expression);
  void lift_choice(const clang::ConditionalOperator& choice);
  void lift_logical(const clang::BinaryOperator& operation);
  void settle(const clang::Expr& expression, const Usage& whole);
  void replace(const clang::Expr& expression, Variable* temporary);

  const Outline& outline_;
  const Plan& plan_;
  clang::ASTContext& unit_ = outline_.unit().tree();
  TypeNames types_{unit_};
  bool declares_all_at_top_;

  std::map<const clang::FunctionDecl*, FunctionText> texts_;
  std::deque<Instance> instances_;
  Instance* instance_ = nullptr;  // The one whose code is being written.
  std::deque<Block> blocks_;      // Those that are open. The first is the kernel's outermost.
  std::deque<Variable> variables_;
  std::map<std::string, const clang::Decl*> moved_type_names_;
  std::map<const clang::SwitchCase*, std::string> case_labels_;  // Those that are still to be written.
  std::vector<Tick> stops_;
  Tick now_ = 0;
  unsigned names_ = 0;
};

}  // namespace clslice::suspend
