// Changing files that are the user's, so that no failure leaves half of one. All of these throw Error.
#pragma once

#include <filesystem>
#include <string>

namespace clslice::cli {

/// Launchers with a hundred translations have a twentieth of this.
inline constexpr std::size_t most_user_file_bytes = 1U << 20U;

std::string read_whole(const std::filesystem::path& file);

/// The XDG base folder that `variable` names, or `in_home`.
std::filesystem::path required_base_folder(const char* variable, const char* in_home);

/// How many of the folders that lead to `file` do not exist.
unsigned missing_folders(const std::filesystem::path& file);

/// Makes those folders, and puts a file with this text in the place of `file`, even if that is a link. It has the
/// permissions of `like` if that exists. If that is another file, the owner may also write to it.
void replace_file(const std::filesystem::path& file, const std::string& text, const std::filesystem::path& like);

void remove_file(const std::filesystem::path& file);

/// Removes up to `count` of the folders that lead to `file`, from the innermost, for as long as they are empty.
void remove_empty_folders(const std::filesystem::path& file, unsigned count);

}  // namespace clslice::cli
