#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "platform/descriptor.hpp"

namespace clslice {

/// A file that several processes add to, locked for as long as this object lasts. Every member throws Error.
class SharedFile {
 public:
  /// Makes it if need be, and waits for the lock.
  explicit SharedFile(std::string path);

  /// 0 for a pipe or a terminal.
  std::uint64_t size() const;

  std::string read(std::uint64_t offset, std::size_t most_bytes) const;

  /// Replaces all from `offset` on.
  void write(std::uint64_t offset, std::string_view bytes);

 private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  Descriptor file_;
};

}  // namespace clslice
