#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/text.hpp"
#include "platform/descriptor.hpp"

namespace clslice {

std::optional<std::string> read_start(const std::filesystem::path& file, std::size_t most_bytes) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!opened) return std::nullopt;
  fcntl(opened.get(), F_SETFL, 0);  // Only the open itself had to be non-blocking.

  std::string bytes(most_bytes, '\0');
  std::size_t size = 0;
  int error = 0;
  while (size < most_bytes && error == 0) {
    const ssize_t count = read(opened.get(), &bytes[size], most_bytes - size);
    if (count == 0) break;
    if (count > 0) size += static_cast<std::size_t>(count);
    if (count < 0 && errno != EINTR) error = errno;
  }
  errno = error;
  return error == 0 ? std::optional(bytes.substr(0, size)) : std::nullopt;
}

std::optional<std::string> read_attribute(const std::filesystem::path& file) {
  constexpr std::size_t page = 4096;
  const auto text = read_start(file, page);
  return text ? std::optional(std::string(trim(without_byte_order_mark(*text)))) : std::nullopt;
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool is_private_folder(const std::filesystem::path& folder) {
  struct stat found {};
  return lstat(folder.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
         (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::string working_folder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

bool may_write(std::uintmax_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

}  // namespace clslice
