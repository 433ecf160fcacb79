#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <string>

namespace clslice::testing {

struct ShellOutcome {
  int status;
  std::string output;  ///< Of stdout.
};

inline ShellOutcome run_shell(const std::string& command) {
  FILE* const pipe = popen(command.c_str(), "r");
  std::string output;
  for (int character = 0; (character = std::fgetc(pipe)) != EOF;) output += static_cast<char>(character);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

}  // namespace clslice::testing
