// Puts a rewritten body into the frame of cl/suspending.cl.

#include "compiler/suspend/suspending_source.hpp"

#include <fmt/core.h>

#include <array>

#include "compiler/analysis/builtins.hpp"
#include "compiler/suspend/refusal.hpp"
#include "compiler/suspend/rewriter.hpp"
#include "compiler/suspend/state.hpp"
#include "compiler/suspend/uniformity.hpp"
#include "compiler/twin/excerpt.hpp"
#include "core/text.hpp"

namespace clslice::suspend {
namespace {

constexpr unsigned most_local_arguments = 16;  // The lanes of a uint16.

/// cl/suspending.cl describes them.
enum class Frame { item, uniform, voting };

bool is_local_pointer(const clang::ParmVarDecl& parameter) {
  const clang::QualType type = parameter.getType();
  return type->isPointerType() && is_in_local_memory(type->getPointeeType());
}

bool has_local_memory(const clang::FunctionDecl& kernel) {
  return llvm::any_of(kernel.decls(), [&](const clang::Decl* declaration) {
    const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(declaration);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    return parameter != nullptr ? is_local_pointer(*parameter)
                                : variable != nullptr && is_in_local_memory(variable->getType());
  });
}

/// An action for each array and argument in local memory.
std::string local_memory_of(const Memory& memory) {
  const clang::ASTContext& unit = memory.kernel.getASTContext();
  const auto unit_for = [&](clang::QualType type) {
    return !type->isIncompleteType() && unit.getTypeAlign(type) >= 32 ? "uint" : "uchar";
  };
  std::string text;
  unsigned arguments = 0;
  for (const clang::ParmVarDecl* parameter : memory.kernel.parameters()) {
    if (!is_local_pointer(*parameter)) continue;
    if (arguments == most_local_arguments)
      throw Refusal(fmt::format("over {} arguments in local memory", arguments), parameter->getLocation());
    text += fmt::format("action({}, {}, clslice_local_bytes.s{:x}) ", unit_for(parameter->getType()->getPointeeType()),
                        argument_name(parameter->getFunctionScopeIndex()), arguments++);
  }
  for (const Variable& variable : memory.variables) {
    if (is_in_local_memory(variable.type))
      text += fmt::format("action({0}, &{1}, (uint)sizeof {1}) ", unit_for(variable.type), variable.name);
  }
  return text;
}

std::string fence_of(const Plan& plan, const Outline& outline) {
  bool is_local = true;
  for (const clang::CallExpr* barrier : plan.barriers()) {
    const std::size_t begin = outline.offset_of(barrier->getBeginLoc());
    const std::string_view call = outline.text().substr(begin, outline.offset_of(barrier->getRParenLoc()) - begin);
    if (contains(call, "IMAGE")) throw Refusal("a barrier on images", barrier->getBeginLoc());
    is_local &= trim(call.substr(call.find('(') + 1)) == "CLK_LOCAL_MEM_FENCE";
  }
  return is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
}

/// The rewritten kernel comes last in the source, so a pragma that followed one of its inlined functions would now
/// apply to that function too.
void refuse_late_pragmas(const Outline& outline, const Plan& plan) {
  const auto stops = [&](const Outline::Item& item) {
    return item.definition != nullptr && plan.stops(*item.definition);
  };
  const Outline::Item& first = *llvm::find_if(outline.items(), stops);
  const std::string_view text = outline.text();
  const std::size_t contraction = text.rfind("\n#pragma OPENCL FP_CONTRACT", first.begin);
  const bool is_at_file_scope = llvm::none_of(
      outline.items(), [&](const Outline::Item& item) { return item.begin <= contraction && contraction < item.end; });
  const std::string_view in_force =
      contraction != std::string_view::npos && is_at_file_scope
          ? text.substr(contraction + 1, text.find('\n', contraction + 1) - contraction - 1)
          : "";
  for (const Outline::Item* item = &first; item <= &outline.items().back(); ++item) {
    const std::size_t end = item != &outline.items().back() ? item[1].begin : text.size();
    for (const std::string& line : split(text.substr(item->end, end - item->end), "\n")) {
      const bool is_harmless = line == in_force || (contains(line, "EXTENSION") && !contains(line, "disable"));
      if (starts_with(line, "#pragma") && !is_harmless)
        throw Refusal(line + " after a function with a long loop", first.definition->getLocation());
    }
  }
}

/// The same goes for an #undef, though most are of the program's own macros, which have been expanded.
void refuse_undefs(const Outline& outline, const Rewriter& rewriter, const clang::FunctionDecl& kernel) {
  constexpr std::string_view directive = "\n#undef ";
  const std::string_view text = outline.text();
  for (std::size_t at = text.find(directive); at != std::string_view::npos; at = text.find(directive, at + 1)) {
    const std::size_t begin = at + directive.size();
    const std::string name(trim(text.substr(begin, text.find('\n', begin) - begin)));
    const auto is_changed = [&](const auto& entry) {
      return entry.second.item().begin < at && entry.second.has_word(name);
    };
    if (work_item_function(name) || starts_with(lower_case(name), "clslice_") ||
        llvm::any_of(rewriter.texts(), is_changed))
      throw Refusal("#undef " + name, kernel.getLocation());
  }
}

/// Everything that the kernel needs, except the functions that have been inlined.
std::string other_items(const Outline& outline, const clang::FunctionDecl& kernel, const Plan& plan,
                        std::vector<const clang::VarDecl*>& constants) {
  Outline::Selection kept;
  for (const std::size_t index : outline.needed_by(kernel)) {
    const Outline::Item& item = outline.items()[index];
    if (!item.unseen_calls.empty() || contains(lower_case(outline.text(item)), "clslice_"))
      throw Refusal("a call inside a type, or a name that clslice reserves", kernel.getLocation());
    if (llvm::any_of(item.functions, [&](const clang::FunctionDecl* function) { return plan.stops(*function); }))
      continue;
    kept.insert(index);
    for (const clang::Decl* declaration : item.declarations) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && variable->hasInit()) constants.push_back(variable);
    }
  }
  return Excerpt(outline, kept).text();
}

std::string write_source(const Outline& outline, const clang::FunctionDecl& kernel, const Plan& plan, Frame frame) {
  refuse_late_pragmas(outline, plan);
  std::vector<const clang::VarDecl*> constants;
  std::string text = other_items(outline, kernel, plan, constants);

  const bool is_by_group = frame == Frame::voting;
  Rewriter rewriter(outline, plan, is_by_group);
  refuse_undefs(outline, rewriter, kernel);
  const Rewriter::Body body = rewriter.rewrite(kernel);
  const Memory memory{kernel, rewriter.variables(), constants, plan.may_use_padding()};

  Columns columns;
  const auto define_state = [&](const std::string& name, const std::vector<Tick>& stops) {
    const State state = state_at(stops, memory, rewriter.types(), columns);
    text += fmt::format("#define CLSLICE_SAVE_{0} {1}\n#define CLSLICE_LOAD_{0} {2}\n", name, state.save, state.load);
  };
  if (is_by_group) {
    define_state("ALL", rewriter.stops());
    text += fmt::format("#define CLSLICE_FENCE {}\n", fence_of(plan, outline));
  } else {
    for (std::size_t stop = 0; stop < rewriter.stops().size(); ++stop)
      define_state(std::to_string(stop + 1), {rewriter.stops()[stop]});
  }
  return text + fmt::format(
                    "{1}#define CLSLICE_EACH_LOCAL(action) {2}\n"
                    "#define CLSLICE_STOP CLSLICE_{0}_STOP\n"
                    "{3} CLSLICE_SUSPENDING) {{\n{4}CLSLICE_{0}_BEGIN\n{5}\nCLSLICE_{0}_END\n}}\n",
                    std::array{"ITEM", "UNIFORM", "VOTING"}.at(static_cast<std::size_t>(frame)), columns.definitions(),
                    local_memory_of(memory), body.header, body.declarations, body.code);
}

Suspension rewritten(const Outline& outline, const clang::FunctionDecl& kernel, const TripBounds& bounds,
                     bool may_keep_barriers) {
  std::optional<Plan> plan(std::in_place, kernel, bounds, Plan::Barriers::kept);
  if (!plan->has_metered_code()) return {};
  Frame frame = Frame::item;
  if (plan->is_collective() || has_local_memory(kernel))
    frame = may_keep_barriers && stops_together(kernel, *plan) ? Frame::uniform : Frame::voting;
  if (frame == Frame::voting) plan.emplace(kernel, bounds, Plan::Barriers::voted);

  Suspension suspension{
      write_source(outline, kernel, *plan, frame), {}, static_cast<std::uint64_t>(plan->fuel_work()), {}};
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    if (is_local_pointer(*parameter)) suspension.local_arguments.push_back(parameter->getFunctionScopeIndex());
  }
  return suspension;
}

}  // namespace
}  // namespace clslice::suspend

namespace clslice {

Suspension suspension_of(const Outline& outline, const clang::FunctionDecl& kernel, const TripBounds& bounds,
                         bool may_keep_barriers) {
  try {
    return suspend::rewritten(outline, kernel, bounds, may_keep_barriers);
  } catch (const suspend::Refusal& refusal) {
    const clang::SourceLocation place = refusal.place.isValid() ? refusal.place : kernel.getLocation();
    return {"", finding_at(refusal.construct, place, kernel.getASTContext()), 0, {}};
  }
}

}  // namespace clslice
