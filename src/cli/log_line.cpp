#include "cli/log_line.hpp"

#include <array>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/warning_log.hpp"

namespace clslice::cli {

std::optional<LoggedWarning> parse_log_line(std::string_view line) try {
  std::array<std::string, 4> fields;
  for (std::string& field : fields) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) return std::nullopt;
    field = line.substr(0, tab);
    line.remove_prefix(tab + 1);
  }
  if (fields[0] != log_format) return std::nullopt;
  return LoggedWarning{static_cast<std::time_t>(parse_count(fields[1])), parse_count(fields[2]), fields[3],
                       std::string(line)};
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace clslice::cli
