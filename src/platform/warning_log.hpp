// The log of warnings that nobody may have seen. The stand-in is built from this file too, so it uses no library.
//
// Each line has five fields, separated by tabs: the format, the time in seconds since 1970, the process's id, the
// program's name, and the warning.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace clslice {

inline constexpr std::string_view log_format = "1";

/// When the newer file has this many bytes, it replaces the older.
inline constexpr std::size_t most_log_bytes = 256U << 10U;

/// The rest of a longer warning is cut off.
inline constexpr std::size_t most_logged_warning_bytes = 2048;

/// The older file, then the newer. Both are empty if the user has no home.
std::array<std::filesystem::path, 2> warning_log_files();

/// What this process would add to the log now, with its line end.
std::string log_line(std::string_view program, std::string_view text, std::string_view heading = "");

/// Adds a warning to the log, after its `heading` if it has one. It never waits for another process, and it preserves
/// errno. What cannot be written is dropped.
void log_warning(std::string_view text, std::string_view heading = "") noexcept;

/// The same, unless stderr is a terminal, where the user has seen the warning.
void log_unless_seen(std::string_view text, std::string_view heading = "") noexcept;

}  // namespace clslice
