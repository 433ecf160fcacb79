#include "compiler/twin/range_queries.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <fmt/core.h>

#include "core/text.hpp"

namespace clslice {
namespace {

/// All names that are added to a program start like this.
constexpr std::string_view twin_prefix = "clslice_twin_";

// They are OpenCL C 1.1. Past the third dimension, each returns whatever the driver's own function does.
const std::map<std::string, std::string, std::less<>> corrected_queries = {
    {"get_group_id",
     "(uint $d, uint16 $launch) {\n"
     "  return $d > 2 ? get_group_id($d) : (size_t)((uint)get_group_id($d) + "
     "($d == 0 ? $launch.s0 : $d == 1 ? $launch.s1 : $launch.s2));\n}\n"},
    {"get_num_groups",
     "(uint $d, uint16 $launch) {\n"
     "  return $d > 2 ? get_num_groups($d) : "
     "(size_t)($d == 0 ? $launch.s4 : $d == 1 ? $launch.s5 : $launch.s6);\n}\n"},
    {"get_global_size",
     "(uint $d, uint16 $launch) {\n"
     "  return $d > 2 ? get_global_size($d) : "
     "(size_t)($d == 0 ? $launch.s8 : $d == 1 ? $launch.s9 : $launch.sa);\n}\n"},
    {"get_global_offset",
     "(uint $d, uint16 $launch) {\n"
     "  return $d > 2 ? get_global_offset($d) : "
     "(size_t)($d == 0 ? $launch.sc : $d == 1 ? $launch.sd : $launch.se);\n}\n"},
    {"get_global_linear_id",
     "(uint16 $launch) {\n"
     "  return ((get_global_id(2) - $launch.se) * $launch.s9 + (get_global_id(1) - $launch.sd)) * $launch.s8 +\n"
     "         (get_global_id(0) - $launch.sc);\n}\n"}};

/// Each '$' stands for the prefix.
std::string with_prefix(std::string_view pattern) {
  std::string text;
  for (const char& character : pattern) text += character == '$' ? twin_prefix : std::string_view(&character, 1);
  return text;
}

bool is_range_query(const clang::FunctionDecl& function) {
  return !function.hasBody() && corrected_queries.count(function.getNameAsString()) != 0;
}

class RangeRewriter {
 public:
  RangeRewriter(Excerpt& excerpt, const clang::FunctionDecl& kernel) : excerpt_(excerpt), outline_(excerpt.outline()) {
    find_takers(kernel);
  }

  std::optional<std::string> rewrite() {
    for (const Outline::Item* const item : excerpt_.items()) {
      if (contains(outline_.text(*item), twin_prefix) || quotes_changed_name(*item) || !pass_argument(*item))
        return std::nullopt;
      for (const clang::FunctionDecl* const function : item->functions) {
        if (takes_argument(*function) && !add_parameter(*function)) return std::nullopt;
      }
    }
    std::string definitions;
    for (const std::string& name : queries_) {
      definitions += "__attribute__((__always_inline__)) size_t $" + name + corrected_queries.at(name);
    }
    return with_prefix(definitions);
  }

 private:
  bool takes_argument(const clang::FunctionDecl& function) const {
    return takers_.count(function.getCanonicalDecl()) != 0;
  }

  const clang::FunctionDecl* function_to_change(const clang::Decl* declaration) const {
    const auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
    return function != nullptr && (is_range_query(*function) || takes_argument(*function)) ? function : nullptr;
  }

  /// A *taker* gets the extra argument. The takers are the kernel, and each function that makes a range query, directly
  /// or through calls.
  void find_takers(const clang::FunctionDecl& kernel) {
    std::multimap<const clang::Decl*, const clang::FunctionDecl*> callers;
    std::vector<const clang::FunctionDecl*> pending = {&kernel};
    for (const Outline::Item* const item : excerpt_.items()) {
      if (item->definition == nullptr) continue;
      for (const clang::CallExpr* const call : item->calls) {
        const clang::FunctionDecl* const callee = call->getDirectCallee();
        if (callee == nullptr) continue;
        callers.emplace(callee->getCanonicalDecl(), item->definition);
        if (is_range_query(*callee)) pending.push_back(item->definition);
      }
    }
    while (!pending.empty()) {
      const clang::FunctionDecl* const function = pending.back()->getCanonicalDecl();
      pending.pop_back();
      if (!takers_.emplace(function, takers_.size()).second) continue;
      const auto [first, last] = callers.equal_range(function);
      for (auto caller = first; caller != last; ++caller) pending.push_back(caller->second);
    }
  }

  /// With one more parameter, an overload could capture calls that were meant for another overload. So it gets a unique
  /// name.
  void rename(const clang::FunctionDecl& function, clang::SourceLocation name) {
    if (is_range_query(function)) {
      queries_.insert(function.getNameAsString());
      excerpt_.insert(outline_.offset_of(name), std::string(twin_prefix));
    } else if (function.hasAttr<clang::OverloadableAttr>() && !function.hasAttr<clang::OpenCLKernelAttr>()) {
      excerpt_.insert(outline_.offset_of(name),
                      fmt::format("{}{}_", twin_prefix, takers_.at(function.getCanonicalDecl())));
    }
  }

  bool quotes_changed_name(const Outline::Item& item) const {
    if (item.definition == nullptr || !takes_argument(*item.definition)) return false;
    const std::string_view text = outline_.text(item);
    return contains(text, "__PRETTY_FUNCTION__") || (item.definition->hasAttr<clang::OverloadableAttr>() &&
                                                     (contains(text, "__func__") || contains(text, "__FUNCTION__")));
  }

  bool pass_argument(const Outline::Item& item) {
    std::set<std::size_t> names;
    for (const clang::CallExpr* const call : item.calls) {
      const clang::FunctionDecl* const callee = function_to_change(call->getDirectCallee());
      const auto* const name = llvm::dyn_cast<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts());
      if (callee == nullptr || name == nullptr) continue;
      const std::size_t start = outline_.offset_of(name->getLocation());
      if (item.definition == nullptr || start < outline_.offset_of(item.definition->getBody()->getBeginLoc())) {
        return false;
      }
      // The tree may hold a call twice that is written once.
      if (!names.insert(start).second) continue;
      rename(*callee, name->getLocation());
      excerpt_.insert(outline_.offset_of(call->getRParenLoc()),
                      with_prefix(call->getNumArgs() == 0 ? "$launch" : ", $launch"));
    }
    // Any other use of such a function would escape the change.
    return std::all_of(item.references.begin(), item.references.end(), [&](const clang::DeclRefExpr* reference) {
      return function_to_change(reference->getDecl()) == nullptr ||
             names.count(outline_.offset_of(reference->getLocation())) != 0;
    });
  }

  bool add_parameter(const clang::FunctionDecl& function) {
    const clang::FunctionTypeLoc type = function.getFunctionTypeLoc();
    if (!type || function.isVariadic()) return false;
    rename(function, function.getLocation());
    const std::size_t first = outline_.offset_of(type.getLParenLoc()) + 1;
    const std::size_t end = outline_.offset_of(type.getRParenLoc());
    if (function.getNumParams() == 0) {
      // The list may be empty or say "void", and its line ends stay.
      const std::string_view list = outline_.text().substr(first, end - first);
      if (!trim(list).empty() && trim(list) != "void") return false;
      if (contains(list, "void")) excerpt_.replace(first + list.find("void"), trim(list).size(), "");
    }
    excerpt_.insert(end, with_prefix(function.getNumParams() == 0 ? "uint16 $launch" : ", uint16 $launch"));
    return true;
  }

  Excerpt& excerpt_;
  const Outline& outline_;
  std::map<const clang::FunctionDecl*, std::size_t> takers_;  ///< Canonical declarations, each with a number.
  std::set<std::string> queries_;
};

}  // namespace

std::optional<std::string> correct_range_queries(Excerpt& excerpt, const clang::FunctionDecl& kernel) {
  return RangeRewriter(excerpt, kernel).rewrite();
}

}  // namespace clslice
