#include "cli/enable/session.hpp"

#include <array>
#include <cstdlib>

#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/variables.hpp"

namespace clslice::cli {
namespace {

constexpr std::string_view heading_start = "# Written by clslice enable --all, in format ";
constexpr std::string_view heading_format = "1. Folders made for it: ";
constexpr std::string_view advice_line =
    "# clslice disable --all removes the lines that it wrote, and keeps any others.";

/// An assignment that adds a path to a list, and keeps what the list has from the system and from earlier files.
struct ListAddition {
  std::string_view before;
  std::string_view after;
  std::string_view part_of_path;  ///< By which it is known to be clslice's.

  std::string line(const std::filesystem::path& path) const {
    // The quotes and backslashes are undone first, and then variables are expanded, where $$ gives one $.
    std::string written;
    for (const char letter : path.native()) {
      if (contains("\"\\`$", {&letter, 1})) written += letter == '$' ? '$' : '\\';
      written += letter;
    }
    return fmt::format("{}{}{}\n", before, written, after);
  }

  /// Empty unless line() could have written this.
  std::optional<std::filesystem::path> path_in(std::string_view text) const {
    if (!starts_with(text, before) || text.size() < before.size() + after.size()) return std::nullopt;
    const std::string_view written = text.substr(before.size(), text.size() - before.size() - after.size());
    std::string path;
    for (std::size_t at = 0; at < written.size(); ++at) {
      if ((written[at] == '\\' || written[at] == '$') && at + 1 < written.size()) ++at;
      path += written[at];
    }
    const bool is_ours = !contains(path, ":") && contains(path, part_of_path) && line(path) == std::string(text) + '\n';
    return is_ours ? std::optional(path) : std::nullopt;
  }
};

// In the places where clslice run puts them.
constexpr ListAddition layer_addition{R"(OPENCL_LAYERS="${OPENCL_LAYERS:+${OPENCL_LAYERS}:})", "\"", "/libclslice.so"};
constexpr ListAddition folder_addition{"LD_LIBRARY_PATH=\"", R"(${LD_LIBRARY_PATH:+:${LD_LIBRARY_PATH}}")", "/clslice"};
constexpr ListAddition preload_addition{R"(LD_PRELOAD="${LD_PRELOAD:+${LD_PRELOAD}:})", "\"", "libOpenCL.so"};

std::string session_line() { return std::string(session_variable) + "=on"; }

/// The file, taken apart.
struct SessionText {
  std::string whole;
  std::string users_lines;
  std::optional<std::filesystem::path> layer;
  unsigned made_folders = 0;
};

SessionText read_session_text() {
  const std::filesystem::path file = session_file();
  SessionText text;
  if (std::error_code ignored; !exists(file, ignored)) return {"", "", std::nullopt, missing_folders(file)};
  text.whole = read_whole(file);
  for (std::string_view rest = without_byte_order_mark(text.whole); !rest.empty();) {
    const std::string_view whole_line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(whole_line.size());
    const std::string_view line = trim(whole_line);
    if (starts_with(line, heading_start)) {
      if (!starts_with(line.substr(heading_start.size()), heading_format))
        throw bad_input("{} is from another version of clslice; use that version, or delete the file", file.native());
      const std::string count(line.substr(heading_start.size() + heading_format.size()));
      text.made_folders = static_cast<unsigned>(std::strtoul(count.c_str(), nullptr, 10));
    } else if (auto layer = layer_addition.path_in(line)) {
      text.layer = std::move(layer);
    } else if (line != advice_line && line != session_line() && !folder_addition.path_in(line) &&
               !preload_addition.path_in(line)) {
      text.users_lines += whole_line;
    }
  }
  return text;
}

/// A file that the user keeps elsewhere, behind a link, is changed there.
void write_session_text(const std::string& text) {
  const std::filesystem::path file = weakly_canonical(session_file());
  replace_file(file, text, file);
}

}  // namespace

std::filesystem::path session_file() {
  // The files are read in order of name. This one must come after any that sets one of its lists outright.
  return required_base_folder("XDG_CONFIG_HOME", ".config") / "environment.d" / "zz-clslice.conf";
}

std::optional<std::filesystem::path> session_layer() { return read_session_text().layer; }

std::string enable_session(const Route& route) {
  const SessionText old = read_session_text();
  std::string text = fmt::format("{}{}{}\n{}\n", heading_start, heading_format, old.made_folders, advice_line);
  text += layer_addition.line(route.layer);
  if (route.kind >= Route::Kind::stand_in) text += folder_addition.line(route.stand_in.parent_path());
  if (route.kind == Route::Kind::preload) text += preload_addition.line(route.preloaded());
  text += session_line() + '\n' + old.users_lines;
  if (text == old.whole) {
    return fmt::format("clslice is enabled for your session already, in {}. Nothing was changed.\n",
                       session_file().native());
  }
  write_session_text(text);
  return fmt::format(
      "Enabled clslice for your whole session, by the {} route. Wrote {}.\n"
      "It takes effect when you have logged out everywhere and in again. CPU devices are left alone.\n"
      "To undo: clslice disable --all\n",
      route.name(), session_file().native());
}

std::string disable_session() {
  const std::string file = session_file();
  const SessionText text = read_session_text();
  if (text.whole == text.users_lines) return "clslice is not enabled for your session. Nothing was changed.\n";
  std::string deed;
  if (trim(text.users_lines).empty() && !is_symlink(session_file())) {
    remove_file(file);
    remove_empty_folders(file, text.made_folders);
    deed = fmt::format("Removed {}.", file);
  } else {
    write_session_text(text.users_lines);
    deed = fmt::format("Took clslice's lines out of {}, and kept yours.", file);
  }
  if (contains(text.users_lines, "/libclslice.so") || contains(text.users_lines, "/clslice$")) {
    deed += " One of them still loads clslice, now for CPU devices too; remove it by hand.";
  }
  return fmt::format(
      "Disabled clslice for your session. {}\nIt takes effect when you have logged out everywhere and in again.\n",
      deed);
}

}  // namespace clslice::cli
