// The edits that make a launcher use clslice, and their undoing. The launcher itself records what was done, in keys
// that begin with X-Clslice-, so there is no other state that could be lost or go out of date.
#pragma once

#include <optional>
#include <string>

#include "cli/enable/desktop_entry.hpp"

namespace clslice::cli {

struct Wrapper {
  std::string program;  ///< The clslice command, by its full path.
  std::string route;    ///< As --route takes it. Empty to have it chosen at each start.
};

/// What was there before the enabled launcher was.
struct Provenance {
  std::string original;  ///< The file that it is a copy of. Empty if it was the user's own.
  std::string link;      ///< What the symbolic link that it has replaced pointed to. Empty if there was none.
  std::string digest;    ///< Of the text that was copied, by which later edits show.
  unsigned made_folders = 0;
  bool made_cache = false;  ///< Whether the folder of launchers had no mimeinfo.cache.
};

/// `entry` must not be enabled already. Throws Error if one of its commands cannot be understood.
DesktopEntry enabled_entry(DesktopEntry entry, const Wrapper& wrapper, const Provenance& provenance);

/// Whatever else has changed since it was enabled is kept. Throws Error if another version of clslice enabled it.
DesktopEntry disabled_entry(DesktopEntry entry);

/// Whether enabled_entry() has changed it, whatever has happened to it since.
bool is_enabled(const DesktopEntry& entry);

Provenance provenance_of(const DesktopEntry& entry);

/// Empty if the main command does not use clslice.
std::optional<Wrapper> wrapper_of(const DesktopEntry& entry);

/// The main command without the wrapper, and without an `env` and its assignments in front of the program.
std::vector<std::string> command_of(const DesktopEntry& entry);

/// Whether it is the Exec line of the application or of one of its actions.
bool is_command(const DesktopEntry::Line& line);

}  // namespace clslice::cli
