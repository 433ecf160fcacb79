#include "program/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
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

}  // namespace

DiskCache::DiskCache(const std::optional<std::string>& setting, std::uintmax_t capacity) : capacity_(capacity) {
  const fs::path base = setting ? fs::path(*setting) : user_folder("XDG_CACHE_HOME", ".cache");
  std::error_code ignored;
  if (!base.empty() && lower_case(base.native()) != "off") folder_ = fs::absolute(base / format_folder, ignored);
}

// An entry holds its whole key, so a collision is only a miss.
fs::path DiskCache::file_of(const std::string& key) const { return folder_ / digest(key); }

std::optional<std::string> DiskCache::get(const std::string& key) const {
  const fs::path file = file_of(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error || size > capacity_ || !is_private_folder(folder_)) return std::nullopt;

  std::vector<std::string> fields = split_fields(read_start(file, static_cast<std::size_t>(size)).value_or(""));
  if (fields.size() != 3 || fields[0] != key || fields[2] != digest(fields[1])) return std::nullopt;
  fs::last_write_time(file, fs::file_time_type::clock::now(), error);
  return std::move(fields[1]);
}

void DiskCache::put(const std::string& key, const std::string& value) const {
  if (folder_.empty()) return;
  const std::string bytes = join_fields({key, value, digest(value)});
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  mkdir(folder_.c_str(), S_IRWXU);
  if (bytes.size() > capacity_ / 2 || !may_write(bytes.size()) || !is_private_folder(folder_)) return;

  std::string draft = folder_ / "draft-XXXXXX";
  const Descriptor file = Descriptor::set_aside(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  if (write_without_signals(file.get(), bytes) == 0) fs::rename(draft, file_of(key), error);
  fs::remove(draft, error);
  evict();
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  constexpr std::uintmax_t block = 4096;  // What even the smallest file takes.
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    std::error_code vanished;
    const Entry entry{file->last_write_time(vanished), std::max(file->file_size(vanished), block), file->path()};
    if (!vanished) total += entries.emplace_back(entry).size;
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used > b.used; });
  for (; total > capacity_; entries.pop_back()) {
    total -= entries.back().size;
    fs::remove(entries.back().path, error);
  }
}

}  // namespace clslice
