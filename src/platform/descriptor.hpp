#pragma once

#include <sys/stat.h>

#include <optional>

namespace clslice {

/// What distinguishes a file from every other, for as long as it has a name, a descriptor or a mapping.
struct FileIdentity {
  dev_t device = 0;
  ino_t inode = 0;

  bool matches(const struct stat& file) const { return file.st_dev == device && file.st_ino == inode; }
};

/// Owns a file descriptor, or a negative number. The host program may close any descriptor, and then reuse its number
/// for a file of its own. So the number is used or closed only after a check that it still refers to the same file.
class Descriptor {
 public:
  explicit Descriptor(int number = -1);

  /// For a descriptor that is written to or kept. It is moved to a high number that the host's next files are unlikely
  /// to get, even between a check and a use, and that is never mistaken for stdin, stdout or stderr. Moving it drops
  /// any record lock.
  static Descriptor set_aside(int number);

  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;

  /// Preserves errno.
  ~Descriptor();

  /// -1 if the host has closed it, so that a call fails with EBADF. Ask again for each call.
  int get() const { return status() ? number_ : -1; }

  /// Empty if the host has closed it.
  std::optional<struct stat> status() const;

  const FileIdentity& identity() const { return identity_; }

  /// Whether the file was opened.
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
  FileIdentity identity_;
};

}  // namespace clslice
