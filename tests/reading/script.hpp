#pragma once

#include <gmock/gmock.h>

#include "platform/files.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {

/// A stand-in for the compiler: shell commands that run in a folder of their own.
class Script {
 public:
  explicit Script(const std::string& commands) {
    std::filesystem::permissions(folder.write("script", "#!/bin/sh\ncd \"${0%/*}\"\n" + commands + '\n'),
                                 std::filesystem::perms::owner_all);
  }

  std::string path() const { return folder.path() / "script"; }

  /// Empty if it has written no such file.
  std::string text_of(const std::string& file) const { return read_start(folder.path() / file, 1 << 20).value_or(""); }

  TemporaryFolder folder;
};

}  // namespace clslice::testing
