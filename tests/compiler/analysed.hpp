// For tests of the analysis: reads many kernels with one run of the compiler, and evaluates their formulas.
#pragma once

#include <cstring>

#include "fixture.hpp"

namespace clslice::testing {

/// Each text is a program whose kernel is `K`. Its other names must differ from those of the other texts.
inline std::vector<KernelFacts> facts_of_each(const std::vector<std::string>& texts, const std::string& options = "") {
  std::string source;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    source += "#undef K\n#define K k" + std::to_string(index) + "\n" + texts[index] + "\n";
  }
  Answer answer = ask_compiler(question_about(source, options));
  EXPECT_EQ(answer.facts.failure, "");
  std::vector<KernelFacts> facts;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    facts.push_back(answer.facts.kernels["k" + std::to_string(index)]);
  }
  return facts;
}

inline KernelFacts facts_of(const std::string& text, const std::string& options = "") {
  return facts_of_each({text}, options).front();
}

inline std::vector<std::string> names_in(const std::vector<Finding>& findings) {
  std::vector<std::string> names;
  for (const Finding& finding : findings) names.push_back(finding.what);
  return names;
}

/// Each argument is given in eight bytes. A narrower one reads the first of them, as on a little-endian host.
inline std::optional<double> value_of(const std::optional<Formula>& formula, const std::vector<std::int64_t>& arguments,
                                      const Geometry& launch) {
  if (!formula) return std::nullopt;
  return formula->evaluate(launch, [&](std::size_t index) {
    return index < arguments.size() ? std::string_view(reinterpret_cast<const char*>(&arguments[index]), 8) : "";
  });
}

}  // namespace clslice::testing
