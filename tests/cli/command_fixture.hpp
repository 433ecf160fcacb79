#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {

/// Runs clslice in a folder of its own, which holds its configuration. It sees no OpenCL driver until one is added.
class CommandFixture : public ::testing::Test {
 protected:
  CommandFixture() { folder.write("vendors/README", ""); }

  void add_driver(const std::string& name, const std::string& library) const {
    folder.write("vendors/" + name + ".icd", library + '\n');
  }

  /// `before` is variables, a wrapper, or a pipe into it.
  ShellOutcome run(const std::string& arguments, const std::string& before = "") const {
    return run_shell(
        "cd '" + folder.path().native() +
        "' && unset RUSTICL_ENABLE && export XDG_CONFIG_HOME=\"$PWD\" OCL_ICD_VENDORS=\"$PWD/vendors\" && " + before +
        " '" CLSLICE_PROGRAM "' " + arguments);
  }

  nlohmann::json json_of(const std::string& arguments, const std::string& before = "") const {
    const ShellOutcome outcome = run(arguments + " --json", before);
    EXPECT_EQ(outcome.status, 0) << arguments;
    return nlohmann::json::parse(outcome.output);
  }

  void expect_refusal(const std::string& arguments, const char* cause, int status = 2) const {
    const ShellOutcome outcome = run(arguments + " 2>&1");
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_TRUE(says(outcome.output, cause)) << arguments;
  }

  static ::testing::AssertionResult says(const std::string& text, const char* part) {
    return ::testing::AssertionResult(text.find(part) != std::string::npos)
           << "looked for '" << part << "' in " << text;
  }

  TemporaryFolder folder;
};

}  // namespace clslice::testing
