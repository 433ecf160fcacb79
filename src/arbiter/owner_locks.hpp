// How a status file shows that its owner is alive. The owner holds two locks, both of which the system drops however
// the process ends, and neither of which a forked child inherits. The record lock gives readers the owner's id, and is
// the only one that older readers know, but it goes if the host program closes our descriptor. The mapped lock stays.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

namespace clslice {

bool take_record_lock(int descriptor);

/// An flock with no descriptor: a mapping keeps the open file, and so its lock, in being. On a file system where it
/// does not, or if any step fails, there is no lock.
class MappedLock {
 public:
  explicit MappedLock(const std::filesystem::path& file);
  MappedLock(const MappedLock&) = delete;
  MappedLock& operator=(const MappedLock&) = delete;
  ~MappedLock();

 private:
  const pid_t owner_;
  void* page_;
};

/// The owner's id in this process's namespace, or 0 where it is not known there. Empty if the owner has ended.
/// A process must not call it on its own file: closing any descriptor of a file drops its record lock.
std::optional<pid_t> status_owner(const std::filesystem::path& file);

}  // namespace clslice
