#pragma once

#include <chrono>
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

  /// A record cannot be made again from its key. It is evicted last, and its eviction ends the generation.
  enum class Kind { result, record };

  std::optional<std::string> get(const std::string& key, Kind kind = Kind::result) const;

  /// Evicts the least recently used entries to stay within the capacity. An entry over half of it is not kept.
  /// Returns whether it was stored.
  bool put(const std::string& key, const std::string& value, Kind kind = Kind::result) const;

  /// When a result was put. The epoch if the file system does not say.
  std::chrono::system_clock::time_point written_at(const std::string& key) const;

  /// A word that changes when records are lost, as when the folder is emptied. It is empty for a cache that is off or
  /// cannot be made, and for one from before there were generations.
  std::string generation() const;

  /// Starts a new one, unless another process has already ended this one.
  void end_generation(const std::string& ended) const;

 private:
  std::filesystem::path file_of(const std::string& key, Kind kind) const;
  bool make_folder() const;
  std::string stored_generation() const;
  void evict() const;

  std::filesystem::path folder_;  // Empty if the cache is off.
  std::uintmax_t capacity_;
};

}  // namespace clslice
