// How a status file shows that its owner is alive. The owner holds two locks on the file. The system drops both however
// the process ends, and a forked child inherits neither. The record lock (fcntl) gives readers the owner's process id,
// and is the only lock that older releases know, but it is lost if the host program closes our descriptor. The mapped
// lock survives that.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

namespace clslice {

bool take_record_lock(int descriptor);

/// An flock that needs no descriptor: a mapping keeps the open file alive, and with it the lock. On a file system where
/// a mapping does not do that, or if any step fails, there is no lock.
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
