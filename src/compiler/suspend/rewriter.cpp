#include "compiler/suspend/rewriter.hpp"

#include <clang/AST/TypeLoc.h>
#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/state.hpp"

namespace clslice::suspend {
namespace {

/// Each inlined call has stops of its own, and drivers take long to compile many.
constexpr std::size_t most_stops = 512;

}  // namespace

Rewriter::Rewriter(const Outline& outline, const Plan& plan, bool is_by_group)
    : outline_(outline), plan_(plan), declares_all_at_top_(is_by_group) {
  for (const Outline::Item& item : outline.items()) {
    if (item.definition == nullptr || !plan.stops(*item.definition)) continue;
    texts_.try_emplace(item.definition, outline, item);
    // A goto may enter a block in its middle, past the declarations that were moved to its start.
    declares_all_at_top_ |= !plan.usage_of(*item.definition).gotos.empty();
  }
}

Rewriter::Body Rewriter::rewrite(const clang::FunctionDecl& kernel) {
  const clang::FunctionTypeLoc type = kernel.getFunctionTypeLoc();
  if (!type || kernel.getNumParams() == 0) throw Refusal("no parameters", kernel.getLocation());
  blocks_.emplace_back();
  instance_ = &new_instance(kernel, nullptr);

  Body body;
  body.code = in_block([&] {
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) define_argument(*parameter);
    write_function(*instance_, kernel);
  });
  body.declarations = block().declarations;

  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    if (parameter->getIdentifier() == nullptr) throw Refusal("a parameter with no name", parameter->getLocation());
    instance_->replace(instance_->text.span_of(parameter->getLocation()),
                       argument_name(parameter->getFunctionScopeIndex()));
  }
  body.header = instance_->render({instance_->text.item().begin, outline_.offset_of(type.getRParenLoc())},
                                  [](Variable& /*variable*/) {});
  return body;
}

std::string Rewriter::in_block(llvm::function_ref<void()> write) {
  blocks_.emplace_back().opened = ++now_;
  write();
  for (Variable* variable : block().variables) variable->scope_end = ++now_;
  std::string text = block().text();
  blocks_.pop_back();
  return text;
}

std::string Rewriter::new_stop(const char* macro, clang::SourceLocation place) {
  if (stops_.size() == most_stops)
    throw Refusal(fmt::format("over {} loops and barriers, counting those of each call", most_stops), place);
  stops_.push_back(++now_);
  return fmt::format("{}({})", macro, stops_.size());
}

std::string Rewriter::new_name(const char* kind) { return fmt::format("clslice_{}_{}", kind, ++names_); }

std::string Rewriter::render(Span span) {
  return instance_->render(span, [&](Variable& variable) { use(variable); });
}

Instance& Rewriter::new_instance(const clang::FunctionDecl& definition, const clang::CallExpr* call) {
  const auto text = texts_.find(&definition);
  if (text == texts_.end() || definition.isVariadic() ||
      (call != nullptr && call->getNumArgs() != definition.getNumParams()))
    throw Refusal("a call of " + definition.getNameAsString(),
                  call != nullptr ? call->getBeginLoc() : definition.getLocation());
  return instances_.emplace_back(instances_.size(), text->second, plan_.usage_of(definition), instance_, call);
}

void Rewriter::write_function(Instance& instance, const clang::FunctionDecl& definition) {
  Instance* const caller = std::exchange(instance_, &instance);
  for (const clang::Stmt* statement : definition.getBody()->children()) write(statement);
  block().add_label(instance.end_label());
  instance_ = caller;
}

void Rewriter::inline_call(const clang::CallExpr& call) {
  const clang::FunctionDecl& definition = *call.getDirectCallee()->getDefinition();
  Instance& callee = new_instance(definition, &call);
  instance_->callees[&call] = &callee;
  Variable* result = call.getType()->isVoidType() ? nullptr : &new_temporary(call);
  if (result != nullptr) callee.result = result->name;

  add_stopping(in_block([&] {
    Usage whole;
    whole.add(&call);
    std::vector<unsigned> records;
    for (unsigned index = 0; index < call.getNumArgs(); ++index) {
      if (const clang::Expr* record = record_passed_by(*call.getArg(index));
          record != nullptr && !plan_.stops(record)) {
        settle(*record, whole);
        records.push_back(index);
      } else {
        define(*definition.getParamDecl(index), callee, call.getArg(index));
      }
    }
    for (const unsigned index : records) define(*definition.getParamDecl(index), callee, call.getArg(index));
    write_function(callee, definition);
  }));
  replace(call, result);
}

}  // namespace clslice::suspend
