// The user's rules, which give options by program name. See docs/reference/enable.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clslice/options.hpp"
#include "platform/settings.hpp"

namespace clslice {

inline constexpr std::int64_t rules_format = 1;

/// What the rules say of one program.
struct Rule {
  std::optional<bool> is_enabled;
  Options options;
};

/// Empty if the user has no home.
std::filesystem::path rules_file();

/// Whether a name that the user wrote, in which * and ? are wildcards, stands for this program. Case does not matter.
bool names_program(const std::string& pattern, const std::string& program);

class Rules {
 public:
  /// `file` is where `text` is from. Throws Error if it is not TOML, or of another format.
  Rules(std::string_view text, std::filesystem::path file);

  /// The text of a file of rules, which is empty if there is no such file. Throws Error.
  static std::string text_of(const std::filesystem::path& file);

  /// A table with the program's very name overrides those with wildcards, and among equals a later one overrides an
  /// earlier. Throws Error for a mistake in one of those tables, and does not look at the others.
  Rule for_program(const std::string& program) const;

  const std::vector<Section>& tables() const { return tables_; }

  /// The mistakes in all the tables.
  Texts problems() const;

 private:
  Rule read(const Section& table) const;

  std::filesystem::path file_;
  std::vector<Section> tables_;
};

/// For this process. CLSLICE_ENABLED overrides the rule's switch, and if it is off no rule is read. Throws Error.
Rule own_rule();

}  // namespace clslice
