#include "cli/user_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/errors.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "platform/guest_output.hpp"
#include "platform/user_folders.hpp"

namespace clslice::cli {

std::string read_whole(const std::filesystem::path& file) {
  std::error_code unknown;
  const std::uintmax_t size = file_size(file, unknown);
  if (unknown) throw failure(0, "cannot read {}: {}", file.native(), unknown.message());
  if (size > most_user_file_bytes) throw bad_input("{} is longer than {} bytes", file.native(), most_user_file_bytes);
  if (auto text = read_start(file, static_cast<std::size_t>(size))) return *text;
  throw failure(0, "cannot read {}: {}", file.native(), std::strerror(errno));
}

std::filesystem::path required_base_folder(const char* variable, const char* in_home) {
  const std::filesystem::path folder = base_folder(variable, in_home);
  if (folder.empty()) throw failure(0, "you have no home folder; set HOME or {}", variable);
  return folder.lexically_normal();
}

unsigned missing_folders(const std::filesystem::path& file) {
  std::error_code ignored;
  const std::filesystem::path folder = file.parent_path();
  return !folder.has_relative_path() || exists(folder, ignored) ? 0 : 1 + missing_folders(folder);
}

void replace_file(const std::filesystem::path& file, const std::string& text, const std::filesystem::path& like) {
  std::error_code no_folder;
  create_directories(file.parent_path(), no_folder);
  if (no_folder) throw failure(0, "cannot make the folder {}: {}", file.parent_path().native(), no_folder.message());

  // The draft has a name that neither a desktop nor systemd takes for one of its own files.
  const std::filesystem::path draft = file.parent_path() / fmt::format(".clslice-{}.new", getpid());
  const Descriptor opened(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE));
  int error = opened ? write_without_signals(opened.get(), text) : errno;
  if (struct stat model{}; error == 0 && stat(like.c_str(), &model) == 0) {
    fchmod(opened.get(), (model.st_mode & ACCESSPERMS) | (like == file ? 0 : S_IWUSR));
  }
  if (error == 0 && (fsync(opened.get()) != 0 || std::rename(draft.c_str(), file.c_str()) != 0)) error = errno;
  if (error == 0) return;
  unlink(draft.c_str());
  throw failure(0, "cannot write {}: {}", file.native(), std::strerror(error));
}

void remove_file(const std::filesystem::path& file) {
  if (unlink(file.c_str()) != 0) throw failure(0, "cannot remove {}: {}", file.native(), std::strerror(errno));
}

void remove_empty_folders(const std::filesystem::path& file, unsigned count) {
  const std::filesystem::path folder = file.parent_path();
  if (count > 0 && rmdir(folder.c_str()) == 0) remove_empty_folders(folder, count - 1);
}

}  // namespace clslice::cli
