#pragma once

#include <atomic>
#include <string>

#include "facts/protocol.hpp"
#include "reading/hidden_process.hpp"

namespace clslice {

/// The program clslice-compiler, whether or not it is there.
class Compiler {
 public:
  /// Another path for it, or "off".
  static constexpr const char* variable = "CLSLICE_COMPILER";

  static ProcessLimits default_limits();

  /// The one that the variable names, or else the one that was installed or built with this library.
  static Compiler find();

  explicit Compiler(const std::string& path, const ProcessLimits& limits = default_limits());

  /// Where it is, or where it should be. Empty if it is turned off.
  const std::string& path() const { return path_; }

  /// Why there is none, as a phrase for the user. Empty if there is one.
  const std::string& absence() const { return absence_; }

  /// Text that changes when the program is replaced.
  const std::string& build() const { return build_; }

  /// Runs it once, and blocks. Throws an Error that says what went wrong with it.
  Answer ask(const Question& question, const std::atomic<bool>& stop) const;

 private:
  std::string path_;
  std::string absence_;
  std::string build_;
  ProcessLimits limits_;
};

}  // namespace clslice
