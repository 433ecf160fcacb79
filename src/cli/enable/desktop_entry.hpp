// The file format of freedesktop.org's Desktop Entry Specification. An edit leaves every other byte as it was.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clslice::cli {

class DesktopEntry {
 public:
  static constexpr std::string_view main_group = "Desktop Entry";

  /// `before`, `value` and `end` together are the line's bytes.
  struct Line {
    std::string group;
    std::string key;  ///< With its locale, as in "Name[de]". Empty for a header, a comment or a blank line.
    std::string before;
    std::string value;  ///< As written, with its escapes.
    std::string end;
  };

  explicit DesktopEntry(std::string_view text);

  std::string text() const;

  // These are about the main group. Where it has a key twice, the last one counts.

  Line* find(std::string_view key);

  /// With its escapes undone. Empty if there is no such key.
  std::string get(std::string_view key) const;

  bool is_true(std::string_view key) const;

  /// The best translation for a locale such as "sr_RS.UTF-8@latin".
  std::string localised(const std::string& key, const std::string& locale) const;

  /// Directly under the header, and so above the keys that were added before.
  void add(const std::string& key, std::string_view value);

  void remove(std::string_view key);

  std::vector<Line> lines;
};

/// The text that a value stands for.
std::string unescaped_value(std::string_view written);

/// A word of an Exec value.
struct ExecWord {
  std::string text;       ///< With escapes and quotes undone, and field codes such as %f left as they are.
  std::size_t begin = 0;  ///< In the value as it is written.
  std::size_t end = 0;
};

/// It takes single quotes too, as desktops do though the specification does not. Empty if a quote is left open.
std::optional<std::vector<ExecWord>> exec_words(std::string_view written);

/// What to write in an Exec value so that the program gets `argument`.
std::string exec_argument(std::string_view argument);

}  // namespace clslice::cli
