#include "arbiter/status_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>

#include "arbiter/status_file.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice {
namespace {

namespace fs = std::filesystem;

constexpr const char* runtime_folder_variable = "CLSLICE_RUNTIME_DIR";
constexpr const char* run_folder_prefix = "clslice-run-";

// Marker files in a run's folder. The run creates the last two, and a process signals by removing them, which needs no
// free space.
constexpr const char* reached_mark = "reached";  // Release 0.1.0 knows only this one.
constexpr const char* unreached_mark = "unreached";
constexpr const char* complete_mark = "complete";

// Far longer than it takes to lock a folder that was just made.
constexpr std::chrono::minutes least_abandoned_age{1};

fs::path runtime_folder_name() {
  std::error_code ignored;
  const char* named = secure_getenv(runtime_folder_variable);
  if (named != nullptr && named[0] != '\0') return fs::absolute(named, ignored);
  return fmt::format("{}/clslice-{}", access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp", geteuid());
}

/// Not valid if another process has the lock.
Descriptor lock_folder(const fs::path& folder) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return opened && flock(opened.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(opened) : Descriptor();
}

bool is_abandoned(const fs::path& entry) {
  const std::string name = entry.filename();
  if (starts_with(name, run_folder_prefix)) {
    std::error_code error;
    const auto changed = fs::last_write_time(entry, error);
    return !error && changed + least_abandoned_age < fs::file_time_type::clock::now() && lock_folder(entry);
  }
  const bool may_be_ours = starts_with(name, std::to_string(getpid()) + '-');
  return is_status_file(entry) && !may_be_ours && !status_owner(entry) && read_process_status(entry);
}

}  // namespace

fs::path prepare_runtime_folder() {
  fs::path folder = runtime_folder_name();
  mkdir(folder.c_str(), S_IRWXU);
  if (!is_private_folder(folder)) return {};
  std::error_code ignored;
  for (const fs::path& entry : entries_of(folder)) {
    if (is_abandoned(entry)) fs::remove_all(entry, ignored);
  }
  return folder;
}

fs::path require_runtime_folder() {
  fs::path folder = prepare_runtime_folder();
  if (!folder.empty()) return folder;
  throw failure(0,
                "cannot use {}, since it must be a folder of yours that is closed to others; set {} to such a folder",
                runtime_folder_name().native(), runtime_folder_variable);
}

std::vector<fs::path> all_status_files() {
  std::vector<fs::path> files;
  for (const fs::path& entry : entries_of(require_runtime_folder())) {
    const bool is_run = starts_with(entry.filename().native(), run_folder_prefix);
    for (const fs::path& file : is_run ? entries_of(entry) : std::vector{entry}) {
      if (is_status_file(file)) files.push_back(file);
    }
  }
  return files;
}

fs::path enclosing_run_folder() {
  const char* named = secure_getenv(run_folder_variable);
  return named != nullptr && is_private_folder(named) ? named : "";
}

bool is_run_watching_for_hangs() {
  const char* timeout = secure_getenv(hang_timeout_variable);
  return timeout != nullptr && !trim(timeout).empty() && !enclosing_run_folder().empty();
}

void note_layer_reached() {
  const fs::path folder = enclosing_run_folder();
  if (folder.empty()) return;
  rmdir((folder / unreached_mark).c_str());
  mkdir((folder / reached_mark).c_str(), S_IRWXU);
}

void note_status_missing() {
  const fs::path folder = enclosing_run_folder();
  if (!folder.empty()) rmdir((folder / complete_mark).c_str());
}

bool is_runtime_folder_full() {
  struct statvfs room {};
  if (statvfs(require_runtime_folder().c_str(), &room) != 0) return false;
  // A file system with no limit gives a total of zero.
  return (room.f_files != 0 && room.f_favail == 0) ||
         (room.f_blocks != 0 && std::uint64_t{room.f_bavail} * room.f_frsize < status_layout.file_bytes(1));
}

bool RunFolder::was_layer_reached() const { return exists(path_ / reached_mark) || !exists(path_ / unreached_mark); }

bool RunFolder::is_status_missing() const { return !exists(path_ / complete_mark); }

RunFolder::RunFolder() {
  const fs::path parent = require_runtime_folder();
  std::string name = parent / (std::string(run_folder_prefix) + "XXXXXX");
  const auto make = [&](const char* mark) { return mkdir((path_ / mark).c_str(), S_IRWXU) == 0; };
  if (mkdtemp(name.data()) != nullptr) path_ = name;
  if (path_.empty() || !make(unreached_mark) || !make(complete_mark)) {
    const int cause = errno;
    if (std::error_code ignored; !path_.empty()) fs::remove_all(path_, ignored);
    throw failure(0, "cannot make a folder in {}: {}; set {} to another place", parent.native(), std::strerror(cause),
                  runtime_folder_variable);
  }
  lock_ = lock_folder(path_);
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace clslice
