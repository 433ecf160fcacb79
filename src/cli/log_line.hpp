// Reads a line of the log, whose format is in platform/warning_log.hpp.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace clslice::cli {

struct LoggedWarning {
  std::time_t time;
  std::uint64_t pid;
  std::string program;
  std::string text;
};

/// Empty if it was cut short, as on a full disk, or is of another format.
std::optional<LoggedWarning> parse_log_line(std::string_view line);

}  // namespace clslice::cli
