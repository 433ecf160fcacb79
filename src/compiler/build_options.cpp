#include "compiler/build_options.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice {
namespace {

struct OptionWord {
  std::string_view written;
  std::string text;  ///< Without its quotes.
};

/// Double quotes keep blanks inside a word. Single quotes do so only around a whole word or a path, since in a macro
/// they make a character constant.
std::vector<OptionWord> option_words(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  std::vector<OptionWord> words;
  for (std::size_t at = 0; (at = text.find_first_not_of(blanks, at)) != std::string_view::npos;) {
    const std::size_t start = at;
    std::string word;
    char quote = 0;
    for (; at < text.size() && (quote != 0 || blanks.find(text[at]) == std::string_view::npos); ++at) {
      const char next = text[at];
      if (next == '\\' && at + 1 < text.size() && (text[at + 1] == '"' || text[at + 1] == ' ')) {
        word += text[++at];
      } else if (quote != 0 && next == quote) {
        quote = 0;
      } else if (quote == 0 && (next == '"' || (next == '\'' && (word.empty() || word == "-I")))) {
        quote = next;
      } else {
        word += next;
      }
    }
    if (quote != 0) throw bad_input("a quote in its build options is not closed");
    words.push_back({text.substr(start, at - start), std::move(word)});
  }
  return words;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return starts_with(text, start); });
}

/// Whether an option concerns only warnings, debugging or the code that is generated.
bool leaves_meaning_alone(std::string_view option) {
  return starts_with_any(option, {"-cl-", "-w", "-W", "-g", "-O", "-f", "-m", "-nv-", "-qcom-", "-save-temps"}) &&
         !starts_with_any(option, {"-Wp,", "-working", "-funsigned-char", "-fno-signed-char", "-fshort-", "-fpack-"});
}

int version_of(const std::string& standard) {
  static const std::map<std::string, int> versions = {{"cl", 100},    {"cl1.0", 100}, {"cl1.1", 110},
                                                      {"cl1.2", 120}, {"cl2.0", 200}, {"cl3.0", 300}};
  const auto found = versions.find(lower_case(standard));
  if (found == versions.end()) throw bad_input("it is written in {}, and only OpenCL C is read", standard);
  return found->second;
}

BuildOptions::Macro defined_macro(std::string_view definition) {
  const std::size_t equals = definition.find('=');
  const std::string_view body = equals == std::string_view::npos ? "1" : definition.substr(equals + 1);
  return {std::string(definition.substr(0, equals)), std::string(body.substr(0, body.find_first_of("\r\n")))};
}

}  // namespace

BuildOptions::BuildOptions(std::string_view text, QuotedValues quoted_values) {
  const std::vector<OptionWord> words = option_words(text);
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string& option = word->text;
    const auto value_of = [&](std::string_view flag) {
      if (option.size() > flag.size()) return option.substr(flag.size());
      if (++word == words.end()) throw bad_input("its build option {} has no value", flag);
      return word->text;
    };
    const auto keep = [&] { remaining.append(remaining.empty() ? "" : " ").append(word->written); };

    if (starts_with(option, "-D")) {
      Macro& macro = macros.emplace_back(defined_macro(value_of("-D")));
      const std::string_view name = word->written.substr(0, word->written.find('='));
      if (name.find_first_of("\"'") == std::string_view::npos && contains(word->written, "\"")) {
        has_quoted_values = true;
        if (quoted_values == QuotedValues::strings) macro.body = defined_macro(word->written).body;
      }
    } else if (starts_with(option, "-U")) {
      macros.push_back({value_of("-U"), std::nullopt});
    } else if (starts_with(option, "-I")) {
      include_folders.push_back(value_of("-I"));
    } else if (option == "-include") {
      included_files.push_back(value_of(option));
    } else if (option == "-mllvm" || option == "-s") {
      keep();
      value_of(option);
      keep();
    } else if (!leaves_meaning_alone(option)) {
      throw bad_input("its build option {} is not known, and might change what the source means", option);
    } else if (!starts_with(option, "-Werror")) {  // Expanded macros cause warnings that their uses did not.
      if (starts_with(option, "-cl-std=")) version = version_of(option.substr(option.find('=') + 1));
      has_single_precision_constants |= option == "-cl-single-precision-constant";
      keep();
    }
  }
}

}  // namespace clslice
