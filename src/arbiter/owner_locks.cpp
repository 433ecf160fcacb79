#include "arbiter/owner_locks.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "platform/descriptor.hpp"
#include "platform/files.hpp"

namespace clslice {
namespace {

constexpr std::size_t locked_mapping_bytes = 1;

// Enough for /proc/PID/maps of a process with some 30,000 mappings.
constexpr std::size_t most_mapping_list_bytes = std::size_t{4} << 20U;

struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

/// A status file's name starts with its owner's process id, in the owner's PID namespace. In our namespace that id may
/// belong to another process, so it is trusted only if that process has the file mapped.
pid_t owner_by_name(const std::string& name) {
  pid_t pid = 0;
  std::from_chars(name.data(), name.data() + name.size(), pid);
  const auto mappings = read_start(fmt::format("/proc/{}/maps", pid), most_mapping_list_bytes);
  return mappings && mappings->find('/' + name) != std::string::npos ? pid : 0;
}

}  // namespace

bool take_record_lock(int descriptor) {
  const struct flock lock = whole_file_lock();
  return fcntl(descriptor, F_SETLK, &lock) == 0;
}

MappedLock::MappedLock(const std::filesystem::path& file) : owner_(getpid()) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  page_ = mmap(nullptr, locked_mapping_bytes, PROT_NONE, MAP_SHARED, opened.get(), 0);
  if (page_ != MAP_FAILED && madvise(page_, locked_mapping_bytes, MADV_DONTFORK) == 0) {
    flock(opened.get(), LOCK_EX | LOCK_NB);
  }
}

// A forked child lacks the mapping, and may have something else at its address.
MappedLock::~MappedLock() {
  if (page_ != MAP_FAILED && owner_ == getpid()) munmap(page_, locked_mapping_bytes);
}

std::optional<pid_t> status_owner(const std::filesystem::path& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct flock lock = whole_file_lock();
  if (fcntl(opened.get(), F_GETLK, &lock) != 0) return std::nullopt;
  if (lock.l_type != F_UNLCK) return std::max(lock.l_pid, 0);
  if (flock(opened.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK) return std::nullopt;
  return owner_by_name(file.filename());
}

}  // namespace clslice
