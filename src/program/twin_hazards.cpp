#include "program/twin_hazards.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_replaced_by_prelude(std::string_view name) {
  return is_among(name, {"get_work_dim", "get_num_groups", "get_global_size", "get_global_offset", "get_group_id",
                         "get_global_id", "get_global_linear_id"});
}

/// Parts of the names of vendors' intrinsics, of registers in assembly, and of the built-ins' own symbols.
constexpr std::array<std::string_view, 29> raw_id_parts = {
    // NVIDIA
    "ctaid", "%envreg", "sreg_envreg", "sreg.envreg", "clusterid.", "sreg_clusterid", "sreg_nclusterid",
    // AMD
    "amdgcn_workgroup_id", "amdgcn.workgroup.id", "amdgcn_grid_size", "amdgcn_dispatch_ptr", "amdgcn.dispatch.ptr",
    "amdgcn_implicitarg", "amdgcn.implicitarg", "amdgcn_kernarg", "r600_read_", "r600_implicitarg", "__ockl_get_",
    // Intel, SPIR-V and libclc
    "__builtin_IB_get_", "__spirv_BuiltIn", "__spirv_Global", "__spirv_Work", "__spirv_NumWork", "__clc_get_",
    // Mangled
    "_Z12get_", "_Z13get_", "_Z14get_num_groups", "_Z15get_global", "_Z17get_global"};

bool reads_raw_ids(std::string_view word) {
  constexpr std::size_t shortest = 5;
  if (word.size() < shortest) return false;
  // PoCL's variables, and the stems from which a macro could paste an intrinsic's name.
  if (word[0] == '_' && (is_among(word.substr(0, word.size() - 1), {"_group_id_", "_num_groups_", "_global_offset_"}) ||
                         is_among(word, {"_work_dim", "__builtin_amdgcn_", "__nvvm_read_ptx_sreg_", "__ockl_",
                                         "__spirv_", "_Z20get_global_linear_idv"}))) {
    return true;
  }
  return (word[0] == '_' || word[0] == '"' || starts_with(word, "ctaid") || starts_with(word, "nctaid")) &&
         std::any_of(raw_id_parts.begin(), raw_id_parts.end(), [&](auto part) { return contains(word, part); });
}

void check_words(const SourceTokens& tokens) {
  std::string literal;  // Adjacent string literals are joined.
  for (const SourceToken& token : tokens) {
    if (token.text[0] == '"') {
      constexpr std::size_t longest_part = 32;
      if (literal.size() > longest_part) literal.erase(1, literal.size() - longest_part);
      literal.append(literal.empty() ? "\"" : "").append(token.text.substr(1, token.text.size() - 2));
    } else {
      literal.clear();
    }
    const std::string_view word = literal.empty() ? token.text : literal;
    if (reads_raw_ids(word)) {
      throw failure(0, "its program reads ids through '{}', which a slice cannot correct",
                    literal.empty() ? word : word.substr(1));
    }
    if (word == "CLSLICE_IN_UNIT") throw failure(0, "its program is already a twin");
    if (word == "enqueue_kernel") throw failure(0, "its program enqueues kernels, which would get a slice's offsets");
    if (is_among(word, {"__DATE__", "__TIME__", "__TIMESTAMP__"})) {
      throw failure(0, "its program uses {}, which a twin would not share", word);
    }
    // The epilogue detects a macro that has been changed, but not one that has been restored afterwards.
    if (!literal.empty() && (is_replaced_by_prelude(word.substr(1)) || contains(word, "pop_macro(\\\"get_"))) {
      throw failure(0, "its program may save and restore a work-item function as a macro");
    }
  }
}

/// In a twin these names are macros, and in the original they are not.
void check_tests(const SourceTokens& directive) {
  const auto is_defined = [](const SourceToken& token) { return token.text == "defined"; };
  const bool is_test =
      !directive.empty() && (starts_with(directive[0].text, "if") || starts_with(directive[0].text, "elif") ||
                             std::any_of(directive.begin(), directive.end(), is_defined));
  for (const SourceToken& token : directive) {
    if (is_test && is_replaced_by_prelude(token.text)) {
      throw failure(0, "its program tests whether '{}' is a macro, which it is in a twin", token.text);
    }
  }
}

/// The names that a macro from the options would replace in the prelude.
std::set<std::string> names_in(std::string_view prelude) {
  const SourceText text(prelude);
  MacroTable macros;
  std::set<std::string> names;
  for (const std::string& directive : text.directives) {
    if (starts_with(directive, "define ")) {
      macros.define(directive.substr(directive.find(' ')));
    } else {
      for (const SourceToken& token : tokens_of(directive)) names.emplace(token.text);
    }
  }
  for (const SourceToken& token : tokens_of(text.code)) names.emplace(token.text);
  for (const auto& [name, definitions] : macros.definitions()) {
    names.emplace(name);
    for (const MacroTable::Definition& macro : definitions) {
      for (const SourceToken& token : macro.body) {
        if (std::count(macro.parameters.begin(), macro.parameters.end(), token.text) == 0) names.emplace(token.text);
      }
    }
  }
  return names;
}

using Outline = std::vector<std::string_view>;

/// `outline` is a declaration with each bracketed part reduced to its opening bracket, and no attributes.
bool declares_variable(const Outline& outline) {
  if (outline.empty() || std::count(outline.begin(), outline.end(), "typedef") != 0) return false;
  const auto value = std::find(outline.begin(), outline.end(), "=");
  const bool has_several = std::count(outline.begin(), outline.end(), ",") != 0;
  if (value == outline.end() && !has_several) {
    const bool is_tag = outline.size() == 2 && is_among(outline[0], {"struct", "union", "enum"});
    if (is_tag || outline.back() == "(" || outline.back() == "{") return false;
  }
  bool is_constant = false;
  for (auto word = outline.begin(); word != (has_several ? outline.end() : value); ++word) {
    if (is_among(*word, {"global", "__global"})) return true;
    if (is_among(*word, {"constant", "__constant", "const", "sampler_t"})) is_constant = true;
    if (*word == "*") is_constant = false;
  }
  return !is_constant;
}

bool is_opening(std::string_view word) { return is_among(word, {"(", "[", "{"}); }
bool is_closing(std::string_view word) { return is_among(word, {")", "]", "}"}); }

/// Whether the declaration that starts at `at` declares a variable. It advances `at` past the declaration.
bool scan_declaration(const SourceTokens& tokens, std::size_t& at) {
  Outline outline;
  int depth = 0;
  for (; at < tokens.size() && depth >= 0; ++at) {
    const std::string_view word = tokens[at].text;
    if (depth == 0 && word == ";") return ++at, declares_variable(outline);
    if (depth == 0 && word == "(" && !outline.empty() &&
        is_among(outline.back(), {"__attribute__", "__attribute", "_Pragma", "asm", "__asm", "__asm__"})) {
      outline.pop_back();
    } else if (depth == 0) {
      outline.push_back(word);
    }
    depth += is_opening(word) ? 1 : is_closing(word) ? -1 : 0;
    const bool ends_function = depth == 0 && word == "}" && outline.size() > 1 && outline.end()[-2] == "(" &&
                               std::count(outline.begin(), outline.end(), "=") == 0;
    if (ends_function) return ++at, false;
  }
  return depth != 0 || !outline.empty();  // Branches that do not balance hide what follows them.
}

bool has_variables(const SourceTokens& tokens) {
  for (std::size_t at = 0; at < tokens.size();) {
    if (scan_declaration(tokens, at)) return true;
  }
  for (std::size_t at = 0, depth = 0; at < tokens.size(); ++at) {
    depth += tokens[at].text == "{" ? 1 : 0;
    depth -= tokens[at].text == "}" ? 1 : 0;
    if (depth > 0 && tokens[at].text == "static") {
      if (scan_declaration(tokens, at)) return true;
      --at;
    }
  }
  return false;
}

}  // namespace

void check_against_prelude(const UnitText& unit, std::string_view prelude) {
  const std::set<std::string> names = names_in(prelude);
  for (const std::string& name : unit.option_macros) {
    if (names.count(name) != 0) throw failure(0, "its build options define '{}', which a twin's prelude uses", name);
  }
  for (const SourceText& text : unit.texts) {
    check_words(tokens_of(text.code));
    for (const std::string& directive : text.directives) {
      const SourceTokens tokens = tokens_of(directive);
      check_words(tokens);
      check_tests(tokens);
    }
  }
}

bool may_define_variables(UnitText& unit) {
  // Each pass takes the next definition of every macro that has one more.
  bool has_more = true;
  try {
    for (std::size_t pass = 0; std::exchange(has_more, false); ++pass) {
      const auto choose = [&](std::string_view /*name*/, std::size_t count) {
        has_more |= pass + 1 < count;
        return std::min(pass, count - 1);
      };
      for (const SourceText& text : unit.texts) {
        if (has_variables(unit.macros.expand(tokens_of(text.code), choose))) return true;
      }
    }
  } catch (const Error&) {
    return true;
  }
  return false;
}

}  // namespace clslice
