#pragma once

#include <gmock/gmock.h>

#include "support/compiler.hpp"

namespace clslice::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

/// A kernel `k` that needs a twin, and stores `value`.
inline std::string kernel_storing(const std::string& value) {
  return "kernel void k(global int* out) { out[get_group_id(0)] = " + value + "; }\n";
}

inline std::string failure_of(const std::string& source, const std::string& options = "") {
  return ask_compiler(question_about(source, options)).facts.failure;
}

/// Of the kernel `k`. The program must parse.
inline std::string twin_of(const Question& question) {
  Answer answer = ask_compiler(question);
  EXPECT_EQ(answer.facts.failure, "");
  return answer.facts.kernels["k"].twin_source;
}

inline std::string twin_of(const std::string& source, const std::string& options = "") {
  return twin_of(question_about(source, options));
}

inline Question link_of(const std::vector<std::string>& sources, const std::string& header = "") {
  Question question;
  question.recipe.link_options = "";
  for (const std::string& source : sources) question.recipe.units.push_back({source, "", {{"shared.h", header}}});
  return question;
}

}  // namespace clslice::testing
