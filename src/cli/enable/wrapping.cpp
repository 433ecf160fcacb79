#include "cli/enable/wrapping.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

constexpr const char* launcher_format = "1";

constexpr const char* format_key = "X-Clslice-Format";
constexpr const char* original_key = "X-Clslice-Original";
constexpr const char* link_key = "X-Clslice-Link";
constexpr const char* digest_key = "X-Clslice-Digest";
constexpr const char* folders_key = "X-Clslice-Made-Folders";
constexpr const char* cache_key = "X-Clslice-Made-Cache";
constexpr const char* added_test_key = "X-Clslice-Added-TryExec";
constexpr const char* old_activation_key = "X-Clslice-Old-DBusActivatable";

// The launcher starts a shell, which takes the variables from `clslice env` (the path of clslice is its $0) and then
// execs the application. So the application starts whether clslice is present, broken or removed, and it keeps the
// session's variables.
constexpr std::string_view script_start = R"(test -x "$0" && eval "$("$0" env)";
constexpr std::string_view route_flag = " --route ";
constexpr std::string_view script_end = R"sh()"; exec "$@")sh";

std::string wrapper_text(const Wrapper& wrapper) {
  const std::string script =
      fmt::format("{}{}{}{}", script_start, wrapper.route.empty() ? "" : route_flag, wrapper.route, script_end);
  return fmt::format("/bin/sh -c {} {} ", exec_argument(script), exec_argument(wrapper.program));
}

struct FoundWrapper {
  Wrapper wrapper;
  std::size_t begin;
  std::size_t end;
};

/// By its words, since a menu editor may have changed the quoting, and the user may have put something in front.
std::optional<FoundWrapper> find_wrapper(const std::string& written) {
  const std::vector<ExecWord> words = exec_words(written).value_or(std::vector<ExecWord>{});
  for (std::size_t at = 0; at + 4 < words.size(); ++at) {
    const std::string& script = words[at + 2].text;
    if (words[at + 1].text != "-c" || !starts_with(script, script_start)) continue;
    Wrapper wrapper{words[at + 3].text, ""};
    for (std::size_t sign = 0; (sign = wrapper.program.find("%%", sign)) != std::string::npos; ++sign) {
      wrapper.program.erase(sign, 1);
    }
    if (const std::size_t flag = script.find(route_flag); flag != std::string::npos) {
      const std::size_t route = flag + route_flag.size();
      wrapper.route = script.substr(route, script.find(')', route) - route);
    }
    return FoundWrapper{wrapper, words[at].begin, words[at + 3].end + (written[words[at + 3].end] == ' ' ? 1 : 0)};
  }
  return std::nullopt;
}

std::string without_wrapper(std::string written) {
  const std::optional<FoundWrapper> found = find_wrapper(written);
  return found ? written.erase(found->begin, found->end - found->begin) : written;
}

std::string written_command(const DesktopEntry& entry) {
  std::string written;
  for (const DesktopEntry::Line& line : entry.lines) {
    if (is_command(line) && line.group == DesktopEntry::main_group) written = line.value;
  }
  return written;
}

/// Desktops hide a launcher whose program has been removed. With a shell in front, they need TryExec to know of it.
void add_test_of_program(DesktopEntry& entry) {
  const std::vector<ExecWord> words = exec_words(written_command(entry)).value_or(std::vector<ExecWord>{});
  if (words.empty() || entry.find("TryExec") != nullptr) return;
  const std::string& program = words[0].text;
  const bool is_relative = contains(program, "/") && !starts_with(program, "/");
  if (program.empty() || is_relative || program.find_first_of("%=$~") != std::string::npos) return;
  entry.add("TryExec", program);
  entry.add(added_test_key, program);
}

}  // namespace

bool is_command(const DesktopEntry::Line& line) {
  return line.key == "Exec" && !trim(line.value).empty() &&
         (line.group == DesktopEntry::main_group || starts_with(line.group, "Desktop Action "));
}

DesktopEntry enabled_entry(DesktopEntry entry, const Wrapper& wrapper, const Provenance& provenance) {
  add_test_of_program(entry);
  for (DesktopEntry::Line& line : entry.lines) {
    if (!is_command(line)) continue;
    if (!exec_words(line.value)) throw bad_input("a quote is left open in Exec={}", line.value);
    line.value = wrapper_text(wrapper) + line.value;
  }
  // A desktop would otherwise ask D-Bus to start the application, and never look at Exec.
  if (entry.is_true("DBusActivatable")) {
    entry.add(old_activation_key, "");
    // The value is moved as it was written, so that it comes back with the same bytes.
    entry.find(old_activation_key)->value = std::exchange(entry.find("DBusActivatable")->value, "false");
  }
  if (provenance.made_cache) entry.add(cache_key, "true");
  if (provenance.made_folders != 0) entry.add(folders_key, std::to_string(provenance.made_folders));
  if (!provenance.digest.empty()) entry.add(digest_key, provenance.digest);
  if (!provenance.link.empty()) entry.add(link_key, provenance.link);
  if (!provenance.original.empty()) entry.add(original_key, provenance.original);
  entry.add(format_key, launcher_format);
  return entry;
}

DesktopEntry disabled_entry(DesktopEntry entry) {
  if (const std::string format(trim(entry.get(format_key))); !format.empty() && format != launcher_format) {
    throw bad_input("another version of clslice enabled it, in format {}; use that version to disable it", format);
  }
  for (DesktopEntry::Line& line : entry.lines) {
    if (is_command(line)) line.value = without_wrapper(line.value);
  }
  if (entry.find(added_test_key) != nullptr && entry.get(added_test_key) == entry.get("TryExec"))
    entry.remove("TryExec");
  if (const DesktopEntry::Line* old = entry.find(old_activation_key); old && entry.get("DBusActivatable") == "false") {
    entry.find("DBusActivatable")->value = old->value;
  }
  for (const char* key :
       {format_key, original_key, link_key, digest_key, folders_key, cache_key, added_test_key, old_activation_key}) {
    entry.remove(key);
  }
  return entry;
}

bool is_enabled(const DesktopEntry& entry) { return !entry.get(format_key).empty() || wrapper_of(entry); }

Provenance provenance_of(const DesktopEntry& entry) {
  return {entry.get(original_key), entry.get(link_key), entry.get(digest_key),
          static_cast<unsigned>(std::strtoul(entry.get(folders_key).c_str(), nullptr, 10)), entry.is_true(cache_key)};
}

std::optional<Wrapper> wrapper_of(const DesktopEntry& entry) {
  const std::optional<FoundWrapper> found = find_wrapper(written_command(entry));
  return found ? std::optional(found->wrapper) : std::nullopt;
}

std::vector<std::string> command_of(const DesktopEntry& entry) {
  std::vector<std::string> command;
  for (ExecWord& word : exec_words(without_wrapper(written_command(entry))).value_or(std::vector<ExecWord>{})) {
    const bool is_preamble = std::filesystem::path(word.text).filename() == "env" || contains(word.text, "=");
    if (!command.empty() || !is_preamble) command.push_back(std::move(word.text));
  }
  return command;
}

}  // namespace clslice::cli
