#include "platform/warning_log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <string>

#include "platform/descriptor.hpp"
#include "platform/guest_output.hpp"
#include "platform/user_folders.hpp"

namespace clslice {
namespace {

std::string log_field(std::string_view text, std::size_t most_bytes) {
  std::string field(text.substr(0, most_bytes));
  std::replace_if(
      field.begin(), field.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return text.size() > most_bytes ? field + "..." : field;
}

/// The XDG specification asks for folders that are closed to others.
void make_log_folder(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_log_folder(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

/// As under sudo -E. What root made there would be closed to the user, and to the user's other programs.
bool is_root_in_users_folder(const std::filesystem::path& folder) {
  if (geteuid() != 0) return false;
  if (struct stat status{}; stat(folder.c_str(), &status) == 0) return status.st_uid != 0;
  return folder.has_relative_path() && is_root_in_users_folder(folder.parent_path());
}

void append_to_log(const std::string& line) {
  const auto [older, newer] = warning_log_files();
  if (newer.empty() || is_root_in_users_folder(newer.parent_path())) return;
  make_log_folder(newer.parent_path());
  constexpr int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const Descriptor log = Descriptor::set_aside(open(newer.c_str(), flags, S_IRUSR | S_IWUSR));
  const std::optional<struct stat> opened = log.status();
  if (!opened || !S_ISREG(opened->st_mode)) return;

  // One write, so that the lines of two processes do not mix. The bound holds even if the file cannot be renamed.
  const auto size = static_cast<std::uintmax_t>(opened->st_size);
  if (size < 2 * most_log_bytes) write_without_signals(log.get(), line);
  if (size + line.size() < most_log_bytes) return;

  // Only one of the processes that find the file full may rename it. Otherwise the new, nearly empty file would replace
  // the old log in turn.
  struct stat named {};
  if (flock(log.get(), LOCK_EX | LOCK_NB) == 0 && stat(newer.c_str(), &named) == 0 && log.identity().matches(named))
    std::rename(newer.c_str(), older.c_str());
}

}  // namespace

std::array<std::filesystem::path, 2> warning_log_files() {
  const std::filesystem::path folder = user_folder("XDG_STATE_HOME", ".local/state");
  if (folder.empty()) return {};
  return {folder / "log.old", folder / "log"};
}

std::string log_line(std::string_view program, std::string_view text, std::string_view heading) {
  constexpr std::size_t most_name_bytes = 64;
  return std::string(log_format) + '\t' + std::to_string(std::time(nullptr)) + '\t' + std::to_string(getpid()) + '\t' +
         log_field(program, most_name_bytes) + '\t' + std::string(heading) + (heading.empty() ? "" : ": ") +
         log_field(text, most_logged_warning_bytes) + '\n';
}

void log_warning(std::string_view text, std::string_view heading) noexcept {
  const int host_errno = errno;
  try {
    append_to_log(log_line(program_invocation_short_name, text, heading));
  } catch (const std::exception&) {
    // Memory has run out, and the host must go on.
  }
  errno = host_errno;
}

void log_unless_seen(std::string_view text, std::string_view heading) noexcept {
  const int host_errno = errno;
  const bool is_seen = isatty(STDERR_FILENO) != 0;
  errno = host_errno;
  if (!is_seen) log_warning(text, heading);
}

}  // namespace clslice
