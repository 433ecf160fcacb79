#include "program/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "platform/guest_output.hpp"
#include "platform/user_folders.hpp"

namespace clslice {
namespace {

namespace fs = std::filesystem;

// A new format gets a new folder, so that two versions of clslice never read each other's entries.
constexpr const char* format_folder = "clslice-cache-v1";
constexpr const char* record_extension = ".record";

// The generation is the target of a symbolic link, which is made, replaced and read in one step each.
constexpr const char* generation_link = "generation";
constexpr const char* first_generation = "first";

std::string new_generation() {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return digest(fmt::format("{} {}", now, getpid())).substr(8);
}

}  // namespace

DiskCache::DiskCache(const std::optional<std::string>& setting, std::uintmax_t capacity) : capacity_(capacity) {
  const fs::path base = setting ? fs::path(*setting) : user_folder("XDG_CACHE_HOME", ".cache");
  std::error_code ignored;
  if (!base.empty() && lower_case(base.native()) != "off") folder_ = fs::absolute(base / format_folder, ignored);
}

// An entry holds its whole key, so a collision is only a miss.
fs::path DiskCache::file_of(const std::string& key, Kind kind) const {
  return folder_ / (digest(key) + (kind == Kind::record ? record_extension : ""));
}

std::optional<std::string> DiskCache::get(const std::string& key, Kind kind) const {
  const fs::path file = file_of(key, kind);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error || size > capacity_ || !is_private_folder(folder_)) return std::nullopt;

  std::vector<std::string> fields = split_fields(read_start(file, static_cast<std::size_t>(size)).value_or(""));
  if (fields.size() != 3 || fields[0] != key || fields[2] != digest(fields[1])) return std::nullopt;
  fs::last_write_time(file, fs::file_time_type::clock::now(), error);
  return std::move(fields[1]);
}

bool DiskCache::put(const std::string& key, const std::string& value, Kind kind) const {
  if (!make_folder()) return false;
  const std::string bytes = join_fields({key, value, digest(value)});
  if (bytes.size() > capacity_ / 2 || !may_write(bytes.size())) return false;

  std::string draft = folder_ / "draft-XXXXXX";
  const Descriptor file = Descriptor::set_aside(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return false;
  const bool is_stored =
      write_without_signals(file.get(), bytes) == 0 && rename(draft.c_str(), file_of(key, kind).c_str()) == 0;
  if (!is_stored) unlink(draft.c_str());
  evict();
  return is_stored;
}

std::chrono::system_clock::time_point DiskCache::written_at([[maybe_unused]] const std::string& key) const {
#ifdef STATX_BTIME
  // The birth time is used, since each put() makes a new file, and each get() changes all of the file's other times.
  struct statx file {};
  if (statx(AT_FDCWD, file_of(key, Kind::result).c_str(), 0, STATX_BTIME, &file) == 0 &&
      (file.stx_mask & STATX_BTIME) != 0) {
    return std::chrono::system_clock::time_point(std::chrono::seconds(file.stx_btime.tv_sec) +
                                                 std::chrono::nanoseconds(file.stx_btime.tv_nsec));
  }
#endif
  return {};
}

/// The generation is written before any entry, so a folder with entries and no generation is from a release that had no
/// generations.
bool DiskCache::make_folder() const {
  if (folder_.empty()) return false;
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private_folder(folder_)) return false;
  if (!fs::is_symlink(folder_ / generation_link, error)) {
    fs::create_symlink(fs::is_empty(folder_, error) ? new_generation() : first_generation, folder_ / generation_link,
                       error);
  }
  return true;
}

std::string DiskCache::stored_generation() const {
  std::error_code error;
  const std::string word = fs::read_symlink(folder_ / generation_link, error);
  return word.find_first_not_of("0123456789abcdef") == std::string::npos ? word : "";
}

std::string DiskCache::generation() const { return make_folder() ? stored_generation() : ""; }

void DiskCache::end_generation(const std::string& ended) const {
  if (!make_folder() || stored_generation() != ended) return;
  const std::string word = new_generation();
  const fs::path draft = folder_ / ("draft-" + word);
  std::error_code error;
  fs::create_symlink(word, draft, error);
  if (!error) fs::rename(draft, folder_ / generation_link, error);
}

void DiskCache::evict() const {
  struct Entry {
    bool is_needed;  // A record that was used in this generation.
    std::chrono::nanoseconds used;
    std::uintmax_t size;
    fs::path path;
  };
  const auto changed = [](const struct stat& file) {
    return std::chrono::seconds(file.st_mtim.tv_sec) + std::chrono::nanoseconds(file.st_mtim.tv_nsec);
  };
  const std::string current = stored_generation();
  struct stat generation_file {};
  lstat((folder_ / generation_link).c_str(), &generation_file);

  constexpr std::uintmax_t block = 4096;  // What even the smallest file takes.
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  for (fs::path& path : entries_of(folder_)) {
    struct stat file {};
    if (lstat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) continue;
    const bool is_needed = path.extension() == record_extension && changed(file) >= changed(generation_file);
    entries.push_back({is_needed, changed(file), std::max<std::uintmax_t>(file.st_size, block), std::move(path)});
    total += entries.back().size;
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.is_needed, a.used) > std::tie(b.is_needed, b.used);
  });
  for (; total > capacity_; entries.pop_back()) {
    // Before there were generations, records had no extension.
    if (entries.back().is_needed || current.empty()) end_generation(current);
    total -= entries.back().size;
    unlink(entries.back().path.c_str());
  }
}

}  // namespace clslice
