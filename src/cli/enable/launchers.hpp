// The launchers that the user's desktop shows, and the choice among them by a name that the user typed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/enable/desktop_entry.hpp"

namespace clslice::cli {

struct Launcher {
  std::string id;  ///< Its desktop-file ID, without ".desktop". That of kde/viewer.desktop is "kde-viewer".
  std::filesystem::path file;
  std::filesystem::path folder;  ///< The `applications` folder that it is in, at any depth.
  DesktopEntry entry;

  /// The files of the same ID that this one overrides, in order of precedence.
  std::vector<std::filesystem::path> overridden{};

  /// In the user's language.
  std::string name() const;

  /// Its name, and its ID if that says more.
  std::string title() const;

  bool is_users() const;
};

/// Throws Error if the user has no home.
std::filesystem::path user_launcher_folder();

/// For each ID the one that counts, in order of ID: the user's, or else the first in XDG_DATA_DIRS.
std::vector<Launcher> all_launchers();

/// Whether it is an application that has not been deleted from the menu.
bool is_application(const Launcher& launcher);

/// Those that fit `wanted` best. It is an ID, a name in any language, the program's name, or the path of a launcher.
std::vector<Launcher> launchers_named(const std::string& wanted, const std::vector<Launcher>& launchers);

/// The same, but throws an Error that helps with the choice unless there is exactly one.
Launcher launcher_named(const std::string& wanted, const std::vector<Launcher>& launchers);

/// Why variables that are set in its command would not bring clslice to the application. Empty if they would.
std::string obstacle_of(const DesktopEntry& entry);

}  // namespace clslice::cli
