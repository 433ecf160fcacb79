#include "cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

std::FILE* report_stream = stdout;

bool write_text(std::FILE* stream, std::string text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0;
}

}  // namespace

void print(const std::string& text) {
  if (!write_text(report_stream, text)) throw failure(0, "cannot write the report: {}", std::strerror(errno));
}

void print_json(const Json& json) { print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'); }

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string paragraph(const std::string& label, const std::string& text) {
  constexpr std::size_t indent = 15;
  constexpr std::size_t width = 100;
  const std::size_t command_at = std::min(text.find('\n'), text.size());
  std::string wrapped;
  std::string line = fmt::format("  {:{}}", label, indent - 3);
  for (const std::string& word : split(text.substr(0, command_at), " ")) {
    if (line.size() > indent && line.size() + word.size() >= width) {
      wrapped += std::exchange(line, std::string(indent - 1, ' ')) + '\n';
    }
    line += ' ' + word;
  }
  wrapped += line + '\n';
  for (const std::string& command : split(text.substr(command_at), "\n")) {
    wrapped += std::string(indent + 2, ' ') + command + '\n';
  }
  return wrapped;
}

std::string shell_word(const std::string& text) {
  const std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789/._-+:,@";
  if (!text.empty() && lower_case(text).find_first_not_of(plain) == std::string::npos) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + '\'';
}

void reserve_stdout() {
  if (report_stream != stdout) return;
  std::FILE* const copy = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  if (copy == nullptr) throw failure(0, "cannot write the report: {}", std::strerror(errno));
  report_stream = copy;
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void print_aside(const std::string& text) { write_text(stderr, text); }

void print_warning(const std::string& text) { write_text(stderr, "clslice: warning: " + text + '\n'); }

void print_error(const std::string& text) { write_text(stderr, "clslice: error: " + text + '\n'); }

}  // namespace clslice::cli
