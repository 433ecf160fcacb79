// clslice log. docs/reference/enable.md is its manual.
#include <array>
#include <ctime>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/log_line.hpp"
#include "cli/output.hpp"
#include "cli/subcommands.hpp"
#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/rules.hpp"
#include "platform/warning_log.hpp"

namespace clslice::cli {
namespace {

struct LogRequest {
  std::optional<std::string> program;
  std::optional<std::string> lines;
  bool clear = false;
  bool json = false;
};

std::vector<LoggedWarning> logged_warnings(const std::string& program) {
  std::vector<LoggedWarning> warnings;
  std::size_t unread = 0;
  for (const std::filesystem::path& file : warning_log_files()) {
    if (std::error_code ignored; !exists(file, ignored)) continue;
    for (const std::string& line : split(read_whole(file), "\r\n")) {
      std::optional<LoggedWarning> warning = parse_log_line(line);
      if (!warning) ++unread;
      if (warning && (names_program(program, warning->program) || program == std::to_string(warning->pid)))
        warnings.push_back(std::move(*warning));
    }
  }
  if (unread != 0) print_warning(fmt::format("the log has lines that are damaged or of another format: {}", unread));
  return warnings;
}

std::string local_time_text(std::time_t time) {
  std::tm parts{};
  std::array<char, 64> text{};
  if (localtime_r(&time, &parts) != nullptr) std::strftime(text.data(), text.size(), "%F %T", &parts);
  return text.data();
}

int clear_log(const LogRequest& request) {
  if (request.program || request.lines || request.json)
    throw bad_input("--clear empties the whole log, so give it alone");
  for (const std::filesystem::path& file : warning_log_files()) {
    if (std::error_code ignored; exists(file, ignored)) remove_file(file);
  }
  print("Cleared the log.\n");
  return exit_success;
}

int show_log(const LogRequest& request) {
  const std::uint64_t most = request.lines ? parse_count(*request.lines) : UINT64_MAX;
  std::vector<LoggedWarning> warnings = logged_warnings(request.program.value_or("*"));
  const std::string file = warning_log_files().back();
  if (warnings.empty() && !request.json) {
    print(fmt::format("There are no warnings{} in {}.\n", request.program ? " from " + *request.program : "", file));
  }
  if (warnings.size() > most) warnings.erase(warnings.begin(), warnings.end() - static_cast<std::ptrdiff_t>(most));

  Json list = Json::array();
  std::string text;
  for (const auto& [time, pid, program, warning] : warnings) {
    list.push_back({{"time", time}, {"pid", pid}, {"program", program}, {"text", warning}});
    text += fmt::format("{} {}[{}]: {}\n", local_time_text(time), program, pid, warning);
  }
  request.json ? print_json({{"format", "clslice-log"}, {"version", 1}, {"file", file}, {"warnings", list}})
               : print(text);
  return exit_success;
}

}  // namespace

void add_log(Command& root) {
  const auto request = std::make_shared<LogRequest>();
  Command log = root.subcommand("log", "Show the warnings from programs that had no terminal");
  log.value("program", "PROGRAM", request->program, "Only those from the program of this name or process id");
  log.value("-n,--lines", "COUNT", request->lines, "Only the latest so many");
  log.flag("--clear", request->clear, "Empty the log");
  log.flag("--json", request->json, "Print them as JSON");
  log.on_run([request] { return request->clear ? clear_log(*request) : show_log(*request); });
}

}  // namespace clslice::cli
