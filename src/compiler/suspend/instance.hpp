#pragma once

#include "compiler/suspend/function_text.hpp"
#include "compiler/suspend/usage.hpp"
#include "compiler/suspend/variable.hpp"

namespace clslice::suspend {

/// The kernel's body, or one inlined copy of a function's: its own names, and the edits to its text.
class Instance {
 public:
  /// `call` is in `caller`. Both are null for the kernel.
  Instance(unsigned its_number, const FunctionText& its_text, const Usage& its_usage, const Instance* its_caller,
           const clang::CallExpr* its_call)
      : number(its_number), text(its_text), usage(its_usage), caller(its_caller), call(its_call) {}

  const unsigned number;
  const FunctionText& text;
  const Usage& usage;
  const Instance* const caller;
  const clang::CallExpr* const call;

  /// Variables that are not in this map keep their names and declarations.
  std::map<const clang::VarDecl*, Variable*> variables;

  std::map<const clang::CallExpr*, const Instance*> callees;
  std::string result;  ///< The variable that receives its return value.

  /// The labels that a break and a continue go to. The innermost is last.
  std::vector<std::string> break_labels;
  std::vector<std::string> continue_labels;

  std::string label_for(const clang::NamedDecl& label) const;
  std::string end_label() const;

  /// From now on `span` is written as `replacement`, which names the variable `used` if that is set.
  void replace(Span span, std::string replacement, Variable* used = nullptr);
  bool is_replaced(Span span) const;

  /// The text with its edits and new names. Each variable that it names is passed to `use`.
  std::string render(Span span, llvm::function_ref<void(Variable&)> use) const;

 private:
  struct Edit {
    std::string text;
    Variable* used;
  };

  std::map<std::size_t, std::map<std::size_t, Edit>> edits_;  // By the span's begin, and then its end.
};

}  // namespace clslice::suspend
