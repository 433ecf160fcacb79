#pragma once

#include <iterator>

#include "command_fixture.hpp"

namespace clslice::testing {

/// Runs scripts in a folder that has an empty home in `home`, and the system's data in `local` and `system`. They find
/// clslice, `subject` and `lister` on PATH, and see only PoCL. $LAYER is clslice's layer, and $GPU one that makes a GPU
/// of any device.
class HomeFixture : public CommandFixture {
 protected:
  HomeFixture() {
    add_driver("pocl", "libpocl.so.2");
    for (const char* name : {"home", "bin"}) create_directory(folder.path() / name);
    for (const std::filesystem::path program : {CLSLICE_PROGRAM, SUBJECT, LISTER}) {
      create_symlink(program, folder.path() / "bin" / program.filename());
    }
  }

  /// Its output includes stderr.
  ShellOutcome script(const std::string& commands) const {
    return run_shell("exec 2>&1 </dev/null; cd '" + folder.path().native() + R"sh('
      unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME OPENCL_LAYERS LD_LIBRARY_PATH DBUS_SESSION_BUS_ADDRESS
      export HOME=$PWD/home XDG_DATA_DIRS=$PWD/local:$PWD/system PATH=$PWD/bin:$PATH OCL_ICD_VENDORS=$PWD/vendors
      export XDG_CACHE_HOME=$PWD/cache CLSLICE_RUNTIME_DIR=$PWD/runtime LC_ALL=C
      BUILD=')sh" BUILD_FOLDER "' SOURCE='" SOURCE_FOLDER "' GPU='" GPU_TYPE "'; LAYER=$BUILD/lib/libclslice.so.0\n" +
                     commands);
  }

  /// Every command must succeed.
  std::string output_of(const std::string& commands) const {
    const ShellOutcome outcome = script("set -e\n" + commands);
    EXPECT_EQ(outcome.status, 0) << commands << '\n' << outcome.output;
    return outcome.output;
  }

  void expect_failure(const std::string& commands, int status, const char* cause) const {
    const ShellOutcome outcome = script(commands);
    EXPECT_EQ(outcome.status, status) << commands;
    EXPECT_TRUE(says(outcome.output, cause)) << commands;
  }

  std::string text_of(const std::string& file) const {
    std::ifstream stream(folder.path() / file, std::ios::binary);
    return stream ? std::string(std::istreambuf_iterator<char>(stream), {}) : "(missing)";
  }

  /// Every name, kind, mode, link and byte in the home.
  std::string home_state() const {
    return output_of("cd home; find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec cksum {} + | sort");
  }

  /// Copies clslice to a prefix whose name has every character that needs quoting somewhere, and puts it first on PATH.
  std::filesystem::path install_oddly() const {
    const std::filesystem::path prefix = folder.path() / "a b$HOME%f'\"`\\#é${x}";
    create_directories(prefix / "bin");
    copy_file(std::filesystem::path(CLSLICE_PROGRAM), prefix / "bin/clslice");
    create_directory_symlink(BUILD_FOLDER "/lib", prefix / "lib");
    remove(folder.path() / "bin/clslice");
    create_symlink(prefix / "bin/clslice", folder.path() / "bin/clslice");
    return prefix;
  }
};

}  // namespace clslice::testing
