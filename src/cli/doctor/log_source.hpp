#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "platform/kernel_log.hpp"

namespace clslice::cli {

/// A file, stdin, or the running kernel's own buffer.
class LogSource {
 public:
  /// With no `file` it is the kernel's buffer, unless the report is of another machine. Throws Error if a file cannot
  /// be read, so that no report is begun.
  LogSource(const std::optional<std::string>& file, bool is_other_machine);

  const std::string& name() const { return name_; }

  /// Why there is no log, and how to get one. Empty if there is.
  const std::string& obstacle() const { return obstacle_; }

  /// Throws Error.
  void decode(const std::function<void(const Incident&)>& on_incident);

 private:
  void read_kernel_buffer();
  void read_piece();

  std::string name_ = "the kernel log";
  std::string obstacle_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  std::string piece_;
};

}  // namespace clslice::cli
