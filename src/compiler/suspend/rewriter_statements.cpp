// Rewrites the statements that contain stops, other than loops.

#include <fmt/core.h>

#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/rewriter.hpp"

namespace clslice::suspend {

void Rewriter::write(const clang::Stmt* statement) {
  if (statement == nullptr) return;
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) return write_declarations(*declarations);
  if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(statement)) return write_label(*label);
  if (const auto* entry = llvm::dyn_cast<clang::SwitchCase>(statement)) {
    block().add_label(case_labels_.at(entry));
    case_labels_.erase(entry);
    return write(entry->getSubStmt());
  }
  if (!plan_.stops(statement)) return write_plain(*statement);
  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) return write_expression(expression);
  if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(statement)) return write_switch(*choice);
  if (const std::optional<Loop> loop = loop_of(*statement)) return write_loop(*loop, "");

  if (const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(statement)) {
    const std::optional<Loop> loop = loop_of(*hinted->getSubStmt());
    if (!loop) return write(hinted->getSubStmt());
    write_loop(*loop,
               render(Span{instance_->text.span_of(*hinted).begin, instance_->text.span_of(*loop->whole).begin}));
  } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement)) {
    write_branches(
        *branch->getCond(), [&] { write(branch->getThen()); }, [&] { write(branch->getElse()); });
  } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(statement)) {
    lift(*exit->getRetValue());
    write_plain(*exit);
  } else if (llvm::isa<clang::CompoundStmt>(statement)) {
    add_stopping(in_block([&] {
      for (const clang::Stmt* child : statement->children()) write(child);
    }));
  } else {
    throw Refusal("a long loop or a barrier inside an unusual statement", statement->getBeginLoc());
  }
}

void Rewriter::write_plain(const clang::Stmt& statement) {
  redirect_jumps(&statement, true, true);
  block().add(render(instance_->text.with_semicolon(instance_->text.span_of(statement))));
}

// The code around them is rewritten, so the jumps that leave `code` become gotos.
void Rewriter::redirect_jumps(const clang::Stmt* code, bool takes_break, bool takes_continue) {
  if (code == nullptr) return;
  const FunctionText& text = instance_->text;
  if (llvm::isa<clang::BreakStmt>(code) && takes_break) {
    instance_->replace(text.span_of(*code), "goto " + instance_->break_labels.back());
  } else if (llvm::isa<clang::ContinueStmt>(code) && takes_continue) {
    instance_->replace(text.span_of(*code), "goto " + instance_->continue_labels.back());
  } else if (const auto* marked = llvm::dyn_cast<clang::AttributedStmt>(code)) {
    // A note of a fall-through is valid only in front of a case.
    if (takes_break && llvm::isa<clang::NullStmt>(marked->getSubStmt())) instance_->replace(text.span_of(*code), ";");
  } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(code)) {
    const bool has_result = exit->getRetValue() != nullptr && !instance_->result.empty();
    instance_->replace(text.span_of(exit->getReturnLoc()), has_result ? "{ " + instance_->result + " = (" : "{");
    instance_->replace(text.semicolon_of(*exit),
                       fmt::format("{}; goto {}; }}", has_result ? ")" : "", instance_->end_label()));
  }
  const bool is_loop = loop_of(*code).has_value();
  for (const clang::Stmt* child : code->children())
    redirect_jumps(child, takes_break && !is_loop && !llvm::isa<clang::SwitchStmt>(code), takes_continue && !is_loop);
}

void Rewriter::write_declarations(const clang::DeclStmt& statement) {
  redirect_jumps(&statement, true, true);
  for (const clang::Decl* declaration : statement.decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable != nullptr && !variable->hasExternalStorage()) {
      define(*variable, *instance_, variable->getInit());
    } else if (const auto* type = llvm::dyn_cast<clang::TypeDecl>(declaration)) {
      define_type(*type);
    } else {
      throw Refusal("a declaration of a function or an external variable inside a function",
                    declaration->getLocation());
    }
  }
}

void Rewriter::write_branches(const clang::Expr& condition, llvm::function_ref<void()> write_then,
                              llvm::function_ref<void()> write_else) {
  lift(condition);
  const std::string test = render(condition);
  const std::size_t stops_before = stops_.size();
  const std::string then_code = in_block(write_then);
  const std::size_t last_of_then = stops_.size();
  const std::string else_code = in_block(write_else);
  if (stops_.size() == stops_before) return block().add(fmt::format("if ({}) {} else {}", test, then_code, else_code));
  add_stopping(fmt::format("if (clslice_at != 0 ? clslice_at <= {} : (bool)({})) {} else {}", last_of_then, test,
                           then_code, else_code));
}

// The switch itself only jumps to labels, among which an item can skip ahead as in any other block.
void Rewriter::write_switch(const clang::SwitchStmt& statement) {
  lift(*statement.getCond());
  const auto* body = llvm::dyn_cast<clang::CompoundStmt>(statement.getBody());
  if (!plan_.stops(statement.getBody())) return write_plain(statement);
  if (body == nullptr) throw Refusal("a switch with no braces", statement.getBeginLoc());

  const std::string end = instance_->break_labels.emplace_back(new_name("end"));
  add_stopping(in_block([&] {
    std::string jumps;
    for (const clang::SwitchCase* entry = statement.getSwitchCaseList(); entry != nullptr;
         entry = entry->getNextSwitchCase()) {
      const bool is_direct = llvm::any_of(body->body(), [&](const clang::Stmt* child) {
        while (child != entry && llvm::isa<clang::SwitchCase>(child))
          child = llvm::cast<clang::SwitchCase>(child)->getSubStmt();
        return child == entry;
      });
      if (!is_direct) throw Refusal("a case inside another statement", entry->getKeywordLoc());
      jumps +=
          fmt::format("{} goto {};\n", render(instance_->text.span_of({entry->getKeywordLoc(), entry->getColonLoc()})),
                      case_labels_[entry] = new_name("case"));
    }
    block().add(fmt::format("switch ({}) {{\n{}}}\ngoto {};", render(*statement.getCond()), jumps, end));
    for (const clang::Stmt* child : body->body()) write(child);
    block().add_label(end);
  }));
  instance_->break_labels.pop_back();
}

void Rewriter::write_label(const clang::LabelStmt& statement) {
  block().add_label(instance_->label_for(*statement.getDecl()));
  if (plan_.is_metered(statement)) {
    add_stopping(new_stop("CLSLICE_STOP", statement.getIdentLoc()));
    block().add(fmt::format("clslice_fuel -= {};", plan_.fuel_of(statement)));
  }
  write(statement.getSubStmt());
}

}  // namespace clslice::suspend
