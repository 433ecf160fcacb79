#include "platform/rules.hpp"

#include <fnmatch.h>

#include <cerrno>
#include <cstdlib>
#include <set>

#include "core/option_table.hpp"
#include "core/variables.hpp"
#include "platform/files.hpp"
#include "platform/profile_values.hpp"
#include "platform/user_folders.hpp"

namespace clslice {
namespace {

/// A program may run in any folder, so a path in a rule is relative to the file of rules.
std::string anchored(const std::string& path, const std::filesystem::path& file) {
  return starts_with(path, "~/") ? home_folder() / path.substr(2) : file.parent_path() / path;
}

void set_rule_key(Rule& rule, const Setting& setting) {
  const std::string text = profile_values::option_text(setting.value);
  Texts keys{"enabled"};
  if (setting.key == keys[0]) return void(rule.is_enabled = parse_switch(text));
  for (const OptionSpec& option : option_table()) {
    keys.emplace_back(option.name);
    if (option.name != setting.key) continue;
    option.parse(rule.options, text);
    return check_ranges(rule.options);
  }
  throw bad_input("there is no such key; the nearest is {}", nearest_name(setting.key, keys));
}

std::optional<bool> enabled_by_variable() {
  const char* text = secure_getenv(enabled_variable);
  try {
    return text == nullptr || trim(text).empty() ? std::nullopt : std::optional(parse_switch(text));
  } catch (const Error& error) {
    throw bad_input("{}: {}", enabled_variable, error.what());
  }
}

}  // namespace

std::filesystem::path rules_file() {
  const std::filesystem::path folder = user_folder("XDG_CONFIG_HOME", ".config");
  return folder.empty() ? folder : folder / "rules.toml";
}

bool names_program(const std::string& pattern, const std::string& program) {
  const std::string name = lower_case(program);
  return lower_case(pattern) == name || fnmatch(lower_case(pattern).c_str(), name.c_str(), FNM_NOESCAPE) == 0;
}

Rules::Rules(std::string_view text, std::filesystem::path file)
    : file_(std::move(file)), tables_(parse_sections(text, file_)) {
  if (tables_.empty() || !tables_[0].name.empty()) return;
  Texts misplaced;
  for (const auto& [key, value, line] : tables_[0].settings) {
    const std::string place = fmt::format("{}:{}: {}", file_.native(), line, key);
    if (key != "format") misplaced.push_back(place);
    if (key == "format" && profile_values::option_text(value) != std::to_string(rules_format))
      throw bad_input("{}: this clslice reads format {}, not {}", place, rules_format, to_toml(value));
  }
  if (!misplaced.empty())
    throw bad_input(R"({}: put it under a program's name, such as [hashcat], or under ["*"] for all)", misplaced[0]);
  tables_.erase(tables_.begin());
}

std::string Rules::text_of(const std::filesystem::path& file) {
  // One byte too many, so that the parser refuses a file that is too long.
  if (auto text = read_start(file, most_settings_bytes + 1)) return *text;
  const int error = errno;
  // A service may have been given another user's HOME, whose rules are not its own.
  if (std::error_code ignored; !exists(file, ignored)) return "";
  throw bad_input("cannot read {}: {}", file.native(), std::generic_category().message(error));
}

Rule Rules::read(const Section& table) const {
  Rule rule;
  std::set<std::string> seen;
  for (const Setting& setting : table.settings) {
    try {
      if (!seen.insert(setting.key).second) throw bad_input("it is given twice");
      set_rule_key(rule, setting);
    } catch (const Error& error) {
      throw bad_input("{}:{}: {}: {}", file_.native(), setting.line, setting.key, error.what());
    }
  }
  std::optional<std::string>& cache = rule.options.cache;
  if (cache && lower_case(*cache) != "off") cache = anchored(*cache, file_);
  std::optional<std::string>& profile = rule.options.profile;
  if (profile && (contains(*profile, "/") || contains(lower_case(*profile), ".toml")))
    profile = anchored(*profile, file_);
  return rule;
}

Rule Rules::for_program(const std::string& program) const {
  Rule joint;
  for (const bool is_exact : {false, true}) {
    for (const Section& table : tables_) {
      if ((lower_case(table.name) == lower_case(program)) != is_exact || !names_program(table.name, program)) continue;
      const Rule rule = read(table);
      joint = {rule.is_enabled ? rule.is_enabled : joint.is_enabled, with_fallback(rule.options, joint.options)};
    }
  }
  return joint;
}

Texts Rules::problems() const {
  Texts found;
  for (const Section& table : tables_) {
    try {
      read(table);
    } catch (const Error& error) {
      found.emplace_back(error.what());
    }
  }
  return found;
}

Rule own_rule() {
  const std::optional<bool> is_enabled = enabled_by_variable();
  if (is_enabled == false) return {false, {}};
  const std::filesystem::path file = rules_file();
  Rule rule = Rules(Rules::text_of(file), file).for_program(program_invocation_short_name);
  if (is_enabled) rule.is_enabled = is_enabled;
  return rule;
}

}  // namespace clslice
