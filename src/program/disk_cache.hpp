#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clslice {

/// A persistent map from bytes to bytes. Its values are run as code, so it is used only if the folder belongs to the
/// user and is closed to others. Nothing here throws or warns: a damaged, full or read-only cache just misses. Any
/// number of threads and processes may use one folder at once.
class DiskCache {
 public:
  static constexpr std::uintmax_t default_capacity = 256U << 20U;

  /// `setting` is the cache option: a folder, "off", or unset for the user's cache folder.
  explicit DiskCache(const std::optional<std::string>& setting, std::uintmax_t capacity = default_capacity);

  /// A result can be computed again from its key, but a record (such as the source of a binary) cannot. Records are
  /// evicted last, and evicting one ends the generation.
  enum class Kind { result, record };

  std::optional<std::string> get(const std::string& key, Kind kind = Kind::result) const;

  /// Evicts the least recently used entries to stay within the capacity. An entry over half of it is not kept.
  /// Returns whether it was stored.
  bool put(const std::string& key, const std::string& value, Kind kind = Kind::result) const;

  /// When a result was put. The epoch if the file system does not say.
  std::chrono::system_clock::time_point written_at(const std::string& key) const;

  /// An identifier that changes whenever records are lost, as when the folder is emptied. It is empty if the cache is
  /// off or cannot be created, or was written by a release that had no generations.
  std::string generation() const;

  /// Starts a new generation, unless another process has already ended the given one.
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
