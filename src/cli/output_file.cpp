#include "cli/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/output.hpp"
#include "core/errors.hpp"

namespace clslice::cli {

OutputFile::OutputFile(std::filesystem::path path, std::string what) : path_(std::move(path)), what_(std::move(what)) {
  std::error_code error;
  if (!path_.has_filename() || (exists(path_, error) && !is_regular_file(path_, error))) {
    throw bad_input("cannot write the {} to '{}': it is not a plain file", what_, path_.native());
  }
  if (access(absolute(path_).parent_path().c_str(), W_OK) != 0) {
    throw bad_input("cannot write {}: {}", path_.native(), std::strerror(errno));
  }
}

std::string OutputFile::write(const std::string& text) {
  // A program that starts meanwhile must not find half a file.
  const std::filesystem::path draft = fmt::format("{}.{}.new", path_.native(), getpid());
  const std::filesystem::path old = path_.native() + ".old";
  std::error_code error;
  if (!(std::ofstream(draft) << text << std::flush)) error.assign(errno, std::generic_category());
  const bool replaces = !error && undo_.empty() && exists(path_, error);
  if (replaces) copy_file(path_, old, std::filesystem::copy_options::overwrite_existing, error);
  if (!error) rename(draft, path_, error);
  if (!error && undo_.empty())
    undo_ = (replaces ? "mv " + shell_word(absolute(old)) + ' ' : "rm ") + shell_word(absolute(path_));
  if (!error) return undo_;
  std::remove(draft.c_str());
  throw failure(0, "cannot write {}: {}. The {} is:\n{}", path_.native(), error.message(), what_, text);
}

}  // namespace clslice::cli
