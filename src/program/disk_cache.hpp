#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clslice {

/// A map from bytes to bytes that outlives the process. Its values are run as code, so it is used only if the folder
/// is the user's own and closed to others. Nothing here throws or reports: a damaged, full or read-only cache just
/// misses. Any number of threads and processes may use one folder at once.
class DiskCache {
 public:
  static constexpr std::uintmax_t default_capacity = 256U << 20U;

  /// `setting` is the cache option: a folder, "off", or unset for the user's cache folder.
  explicit DiskCache(const std::optional<std::string>& setting, std::uintmax_t capacity = default_capacity);

  std::optional<std::string> get(const std::string& key) const;

  /// Evicts the least recently used entries to stay within the capacity. An entry over half of it is not kept.
  void put(const std::string& key, const std::string& value) const;

 private:
  std::filesystem::path file_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;  // Empty if the cache is off.
  std::uintmax_t capacity_;
};

}  // namespace clslice
