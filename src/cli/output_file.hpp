#pragma once

#include <filesystem>
#include <string>

namespace clslice::cli {

/// A file that a command writes after a long measurement.
class OutputFile {
 public:
  /// `what` is a noun for messages, such as "profile". Throws Error if the file could not be written, so that the user
  /// learns of it before the measurement.
  OutputFile(std::filesystem::path path, std::string what);

  const std::filesystem::path& path() const { return path_; }

  /// What was there is kept, with ".old" added to its name. Returns the shell command that undoes this. Throws an Error
  /// that holds the text. A later call replaces only what this one wrote.
  std::string write(const std::string& text);

 private:
  std::filesystem::path path_;
  std::string what_;
  std::string undo_;  ///< Empty until the file has been written.
};

}  // namespace clslice::cli
