// The small files of sysfs and of the user's folders.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace clslice {

/// Up to `most_bytes` from the start of a file, whatever size it claims. Empty, with errno set, if it cannot be read.
/// A named pipe that nobody writes to reads as empty.
std::optional<std::string> read_start(const std::filesystem::path& file, std::size_t most_bytes);

/// The trimmed text of a file such as sysfs has. Empty if it cannot be read.
std::optional<std::string> read_attribute(const std::filesystem::path& file);

/// In order of name. None if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Whether it is a folder itself, and not a link, that is this user's and closed to all others.
bool is_private_folder(const std::filesystem::path& folder);

/// Empty if it has been removed.
std::string working_folder();

/// Whether a file may grow to this size. Writing past the process's limit would raise SIGXFSZ in our host.
bool may_write(std::uintmax_t bytes);

}  // namespace clslice
