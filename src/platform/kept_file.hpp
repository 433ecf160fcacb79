#pragma once

#include <filesystem>
#include <mutex>

#include "platform/descriptor.hpp"

namespace clslice {

/// A file that stays open and locked. If the host program closes its descriptor, the next use opens it again by name.
/// The user must keep the file mapped, so that no other file can take its identity. Thread-safe.
class KeptFile {
 public:
  using TakeLock = bool (*)(int descriptor);

  /// For reading and writing. Not valid, with errno set, on failure.
  static Descriptor open_to_keep(const std::filesystem::path& path);

  /// `file` is locked already. `take_lock` is called for each descriptor that replaces it.
  KeptFile(std::filesystem::path path, Descriptor file, TakeLock take_lock);

  /// -1 if the descriptor has been closed and the name no longer leads to the same file. Ask again for each call.
  int get() const;

  /// Empty in the same case.
  std::optional<struct stat> status() const;

 private:
  void reopen() const;

  const std::filesystem::path path_;
  const FileIdentity identity_;
  const TakeLock take_lock_;

  mutable std::mutex mutex_;  // A leaf. It guards `file_`.
  mutable Descriptor file_;
};

}  // namespace clslice
