#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "support/temporary_folder.hpp"

namespace clslice::testing {

using ::testing::HasSubstr;
using ::testing::Not;

struct Result {
  int status = -1;  ///< Or minus the signal that ended it.
  std::string out;
  std::string err;
};

/// Runs shell commands in a folder of its own. They find clslice and the subjects on PATH, and these variables:
/// BUILD, HERE (the suite's build folder), STAND_IN (that library's folder), OCLGRIND and LOADER (libraries).
/// `retry COMMAND...` returns once that succeeds, and ends the script if it never does.
class Shell : public ::testing::Test {
 protected:
  Result shell(const std::string& commands) const;

  /// What shell() gives to /bin/sh, but for its redirections.
  std::string script(const std::string& commands) const;

  std::string text_of(const std::string& file) const;
  nlohmann::json json_of(const std::string& file) const { return nlohmann::json::parse(text_of(file)); }

  /// The kernel's entry in report.json, or an empty object.
  nlohmann::json reported(const std::string& kernel) const;

  /// That the subject's `ids` was right, and report.json has one launch of it, in slices.
  void expect_sliced_once(const Result& result) const;

  TemporaryFolder folder;
};

inline int status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -WTERMSIG(wait_status);
}

}  // namespace clslice::testing
