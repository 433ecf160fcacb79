#pragma once

#include <stdexcept>
#include <string>

#include "facts/protocol.hpp"
#include "support/shell.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {

inline Question question_about(const std::string& source, const std::string& options = "") {
  Question question;
  question.recipe.units.push_back({source, options, {}});
  question.working_folder = "/nonexistent";
  return question;
}

/// Runs the program that COMPILER_PATH names.
inline Answer ask_compiler(const Question& question) {
  const TemporaryFolder folder;
  const std::string input = folder.write("question", encode(question));
  const ShellOutcome outcome = run_shell("'" COMPILER_PATH "' <'" + input + "'");
  if (outcome.status != 0) throw std::runtime_error("the compiler ended with " + std::to_string(outcome.status));
  return decode_answer(outcome.output);
}

}  // namespace clslice::testing
