#include "program/macro_table.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {

class MacroTable::Expansion {
 public:
  Expansion(MacroTable& table, const Choice& choice) : table_(table), choice_(choice) {}

  SourceTokens run(const SourceTokens& tokens, unsigned depth) {
    constexpr unsigned most_depth = 200;
    if (depth > most_depth) throw failure(0, "its macros' arguments are nested over {} deep", most_depth);
    SourceTokens pending(tokens.rbegin(), tokens.rend());
    SourceTokens result;
    while (has_next(pending)) {
      const SourceToken token = take(pending);
      const Definition* macro = definition_of(token);
      if (macro == nullptr || (macro->has_parameters && !(has_next(pending) && pending.back().text == "("))) {
        result.push_back(token);
        continue;
      }
      SourceTokens body =
          substitute(*macro, macro->has_parameters ? take_arguments(*macro, pending) : Lists{}, depth + 1);
      if (!body.empty()) body[0].follows_space = token.follows_space;
      active_.push_back(token.text);
      pending.emplace_back();
      pending.insert(pending.end(), body.rbegin(), body.rend());
    }
    return result;
  }

 private:
  using Lists = std::vector<SourceTokens>;

  /// `pending` is in reverse order. An empty token in it ends the body of the innermost active macro.
  bool has_next(SourceTokens& pending) {
    for (; !pending.empty() && pending.back().text.empty(); pending.pop_back()) active_.pop_back();
    return !pending.empty();
  }

  SourceToken take(SourceTokens& pending) {
    spend(1);
    const SourceToken token = pending.back();
    pending.pop_back();
    return token;
  }

  void spend(std::size_t tokens) {
    constexpr std::size_t most_work = 4'000'000;
    table_.work_ += tokens;
    if (table_.work_ > most_work) throw failure(0, "its macros expand to over {} tokens", most_work);
  }

  SourceToken made(std::string text, bool follows_space) {
    spend(text.size());
    return {table_.made_text_.emplace_back(std::move(text)), follows_space};
  }

  const Definition* definition_of(const SourceToken& token) const {
    const auto found = token.is_name() ? table_.definitions_.find(token.text) : table_.definitions_.end();
    if (found == table_.definitions_.end() || std::count(active_.begin(), active_.end(), token.text) != 0)
      return nullptr;
    const std::size_t chosen = choice_(found->first, found->second.size());
    return chosen < found->second.size() ? &found->second[chosen] : nullptr;
  }

  Lists take_arguments(const Definition& macro, SourceTokens& pending) {
    take(pending);
    Lists arguments(1);
    for (int open = 0; has_next(pending);) {
      const SourceToken token = take(pending);
      if (token.text == "(") ++open;
      if (token.text == ")" && open-- == 0) break;
      if (token.text == "," && open == 0 && !(macro.is_variadic && arguments.size() == macro.parameters.size())) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(token);
      }
    }
    arguments.resize(macro.parameters.size());
    return arguments;
  }

  SourceTokens substitute(const Definition& macro, const Lists& arguments, unsigned depth) {
    const SourceTokens& body = macro.body;
    const auto argument_at = [&](std::size_t at) -> const SourceTokens* {
      if (at >= body.size()) return nullptr;
      const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), body[at].text);
      return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
    };
    const auto is_paste = [&](std::size_t at) { return at < body.size() && body[at].text == "##"; };

    SourceTokens result;
    std::size_t operand_start = 0;  // Where the left side of a paste begins. It may be empty.
    for (std::size_t at = 0; at < body.size(); ++at) {
      if (is_paste(at)) continue;
      const bool is_pasted = at > 0 && is_paste(at - 1);
      const bool follows_space = body[at].follows_space && !is_pasted;
      SourceTokens part = {body[at]};
      if (body[at].text == "#" && argument_at(at + 1) != nullptr) {
        part = {made('"' + spelling_of(*argument_at(++at)) + '"', follows_space)};
      } else if (const SourceTokens* argument = argument_at(at)) {
        part = is_pasted || is_paste(at + 1) ? *argument : run(*argument, depth);
      }
      spend(part.size());
      if (!is_pasted) operand_start = result.size();
      if (part.empty()) continue;
      part[0].follows_space = follows_space;
      if (result.size() > operand_start && result.back().text != ",") {
        part[0] = made(std::string(result.back().text).append(part[0].text), result.back().follows_space);
        result.pop_back();
      }
      result.insert(result.end(), part.begin(), part.end());
    }
    return result;
  }

  MacroTable& table_;
  const Choice& choice_;
  std::vector<std::string_view> active_;
};

void MacroTable::define(std::string_view text) {
  const auto [line, is_new] = lines_.emplace(trim(text));
  const SourceTokens tokens = tokens_of(*line);
  if (!is_new || tokens.empty()) return;

  Definition macro;
  auto token = tokens.begin() + 1;
  macro.has_parameters = token != tokens.end() && token->text == "(" && !token->follows_space;
  for (bool is_in_list = macro.has_parameters; is_in_list && token != tokens.end(); ++token) {
    if (token->is_name()) macro.parameters.push_back(token->text);
    if (token->text == "..." && !token[-1].is_name()) macro.parameters.emplace_back("__VA_ARGS__");
    macro.is_variadic |= token->text == "...";
    is_in_list = token->text != ")";
  }
  macro.body.assign(token, tokens.end());
  definitions_[tokens[0].text].push_back(std::move(macro));
}

SourceTokens MacroTable::expand(const SourceTokens& tokens, const Choice& choice) {
  return Expansion(*this, choice).run(tokens, 0);
}

std::string spelling_of(const SourceTokens& tokens) {
  std::string text;
  for (const SourceToken& token : tokens) {
    text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
  }
  return text;
}

}  // namespace clslice
