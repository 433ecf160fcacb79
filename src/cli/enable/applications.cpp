#include "cli/enable/applications.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/output.hpp"
#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"

namespace clslice::cli {
namespace {

namespace fs = std::filesystem;

fs::path mime_cache_file() { return user_launcher_folder() / "mimeinfo.cache"; }

/// With the ID, so that a copy which the user has made under another name counts as the user's own.
std::string launcher_digest(const Launcher& launcher, const std::string& text) {
  return digest(launcher.id + '\n' + text);
}

bool is_unedited_copy(const Launcher& launcher) {
  return provenance_of(launcher.entry).digest == launcher_digest(launcher, disabled_entry(launcher.entry).text());
}

/// What a copy would be made from now. Empty if that is gone.
fs::path source_of(const Launcher& launcher) {
  const std::string link = provenance_of(launcher.entry).link;
  if (link.empty()) return launcher.overridden.empty() ? "" : launcher.overridden[0];
  const fs::path source = launcher.file.parent_path() / link;
  std::error_code ignored;
  return exists(source, ignored) ? source : "";
}

/// GLib offers a launcher under "Open with" only if the cache of the launcher's own folder lists it. So a copy would
/// take the application out of those menus. A system that lacks this tool has no such caches.
void update_mime_cache() {
  const std::string command = "update-desktop-database -q " + shell_word(user_launcher_folder()) + " 2>/dev/null";
  [[maybe_unused]] const int status = std::system(command.c_str());
}

bool opens_files(const Launcher& launcher) { return !launcher.entry.get("MimeType").empty(); }

std::ptrdiff_t depth_of(const fs::path& path) { return std::distance(path.begin(), path.end()); }

/// Folders and caches that are created for one launcher are shared by the next, and are removed with whichever is
/// disabled last.
void note_what_is_made(Provenance& provenance, const fs::path& file, const std::vector<Launcher>& all) {
  std::error_code ignored;
  provenance.made_folders = missing_folders(file);
  provenance.made_cache = !exists(mime_cache_file(), ignored);
  for (const Launcher& other : all) {
    if (!other.is_users()) continue;
    const Provenance its = provenance_of(other.entry);
    provenance.made_cache = provenance.made_cache || its.made_cache;
    fs::path outermost = other.file;
    for (unsigned count = 0; count < its.made_folders && outermost.has_relative_path(); ++count) {
      outermost = outermost.parent_path();
    }
    if (!starts_with(file.native(), outermost.native() + '/')) continue;
    const auto shared = static_cast<unsigned>(depth_of(file) - depth_of(outermost));
    provenance.made_folders = std::max(provenance.made_folders, shared);
  }
}

void restore_link(const fs::path& file, const std::string& target) {
  const fs::path draft = file.parent_path() / fmt::format(".clslice-{}.new", getpid());
  std::error_code error;
  create_symlink(target, draft, error);
  if (!error) rename(draft, file, error);
  if (error) throw failure(0, "cannot make {} a link again: {}", file.native(), error.message());
}

}  // namespace

std::string enable_application(const Launcher& launcher, const Wrapper& wrapper, const std::vector<Launcher>& all) {
  if (const std::string obstacle = obstacle_of(launcher.entry); !obstacle.empty()) throw failure(0, "{}", obstacle);
  const fs::path file = user_launcher_folder() / launcher.file.lexically_relative(launcher.folder);
  std::error_code ignored;
  if (!launcher.is_users() && exists(symlink_status(file, ignored))) {
    throw failure(0, "{} is in the way, and cannot be read; remove it first", file.native());
  }
  DesktopEntry plain = disabled_entry(launcher.entry);
  Provenance provenance;
  std::string deed;
  if (!launcher.is_users()) {
    provenance = {launcher.file, "", launcher_digest(launcher, plain.text())};
    note_what_is_made(provenance, file, all);
    deed = fmt::format("Wrote {}, which overrides {}.", file.native(), launcher.file.native());
  } else if (is_symlink(file)) {
    provenance = {"", read_symlink(file), launcher_digest(launcher, plain.text())};
    deed = fmt::format("Replaced the link {} by a copy of {}.", file.native(), provenance.link);
  } else if (!is_enabled(launcher.entry)) {
    deed = fmt::format("Changed your own launcher {}.", file.native());
  } else {
    provenance = provenance_of(launcher.entry);
    if (const fs::path source = source_of(launcher); !source.empty() && is_unedited_copy(launcher)) {
      plain = disabled_entry(DesktopEntry(read_whole(source)));
      provenance.digest = launcher_digest(launcher, plain.text());
      if (provenance.link.empty()) provenance.original = source;
    }
    deed = fmt::format("Brought {} up to date.", file.native());
  }

  const std::string text = enabled_entry(plain, wrapper, provenance).text();
  if (launcher.is_users() && text == launcher.entry.text()) {
    return fmt::format("{} is enabled already, in {}. Nothing was changed.\n", launcher.title(), file.native());
  }
  replace_file(file, text, launcher.file);
  if (!provenance.original.empty() && opens_files(launcher)) update_mime_cache();
  return fmt::format(
      "Enabled {}. {}\n{}It takes effect when you next start the application from the desktop; quit it first if it is "
      "running.\nTo undo: clslice disable {}\n",
      launcher.title(), deed,
      plain.is_true("DBusActivatable") ? "Its launcher now starts it by its command, and no longer through D-Bus.\n"
                                       : "",
      shell_word(launcher.id));
}

std::string disable_application(const Launcher& launcher) {
  const Provenance provenance = provenance_of(launcher.entry);
  const std::string& file = launcher.file.native();
  std::string deed;
  if (!is_unedited_copy(launcher) || is_symlink(launcher.file)) {
    replace_file(canonical(launcher.file), disabled_entry(launcher.entry).text(), canonical(launcher.file));
    deed = fmt::format("Took clslice's changes out of {}.", file);
    if (!provenance.digest.empty()) deed += " The file stays, since it has edits of yours.";
  } else if (!provenance.link.empty()) {
    restore_link(launcher.file, provenance.link);
    deed = fmt::format("Made {} a link to {} again.", file, provenance.link);
  } else {
    remove_file(launcher.file);
    if (opens_files(launcher)) update_mime_cache();
    const bool lists_nothing = !contains(read_attribute(mime_cache_file()).value_or("="), "=");
    if (provenance.made_cache && lists_nothing) remove_file(mime_cache_file());
    remove_empty_folders(launcher.file, provenance.made_folders);
    deed = fmt::format("Removed {}.", file);
  }
  return fmt::format("Disabled {}. {}\nIt takes effect when you next start the application.\n", launcher.title(), deed);
}

std::string application_problem(const Launcher& launcher) try {
  const std::string id = shell_word(launcher.id);
  const std::optional<Wrapper> wrapper = wrapper_of(launcher.entry);
  if (!wrapper) return "its command no longer uses clslice; to put that back:\nclslice enable " + id;
  if (access(wrapper->program.c_str(), X_OK) != 0) {
    return fmt::format("{} is gone, so it starts without clslice; to use this clslice:\nclslice enable {}",
                       wrapper->program, id);
  }
  const Provenance provenance = provenance_of(launcher.entry);
  if (provenance.digest.empty()) return "";
  const fs::path source = source_of(launcher);
  if (source.empty()) return "the launcher that it is a copy of is gone; to remove the copy:\nclslice disable " + id;
  if (launcher_digest(launcher, read_whole(source)) == provenance.digest || !is_unedited_copy(launcher)) return "";
  return fmt::format("{} has changed since it was copied; to copy it again:\nclslice enable {}", source.native(), id);
} catch (const Error& error) {
  return error.what();
}

}  // namespace clslice::cli
