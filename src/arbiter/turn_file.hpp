#pragma once

#include <filesystem>
#include <string>

#include "arbiter/turn_table.hpp"
#include "platform/kept_file.hpp"

namespace clslice {

/// A device's TurnTable, mapped from its file in the user's runtime folder.
class TurnFile {
 public:
  /// Where the table of the device with this identity is. Throws Error if the user has no private folder.
  static std::filesystem::path path_for(const std::string& device_identity);

  /// Makes the file if there is none. Throws Error, also if it is damaged or of another version.
  explicit TurnFile(std::filesystem::path path);
  ~TurnFile();
  TurnFile(const TurnFile&) = delete;
  TurnFile& operator=(const TurnFile&) = delete;

  TurnTable& table() const { return *table_; }

  /// To be called before each use of the table. Returns false if the file has been removed, so that it should be
  /// opened again. Throws Error if it is damaged.
  bool check() const;

  /// Throws an Error that names the fault. If no other engine has the file open, it is removed, so that the next engine
  /// starts afresh.
  [[noreturn]] void reject(const char* fault = "is damaged") const;

  // These are thread-safe.

  void ring(Ticket ticket) const;

  /// Sleeps until the futex of this ticket is rung, unless its count already differs from `count`. Returns the new
  /// count.
  std::uint32_t wait_for_ring(Ticket ticket, std::uint32_t count) const;

 private:
  bool is_still_named() const;

  const std::filesystem::path path_;
  // Kept open because a truncated file must be extended again even after it has been unlinked, which needs a
  // descriptor.
  const KeptFile file_;
  TurnTable* table_ = nullptr;
};

}  // namespace clslice
