#include "cli/enable/launchers.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "cli/enable/wrapping.hpp"
#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/variables.hpp"
#include "platform/files.hpp"

namespace clslice::cli {
namespace {

namespace fs = std::filesystem;

std::string first_set_variable(std::initializer_list<const char*> names, const char* otherwise) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && value[0] != '\0') return value;
  }
  return otherwise;
}

/// In order of precedence.
std::vector<fs::path> launcher_folders() {
  std::vector<fs::path> folders{user_launcher_folder()};
  for (const fs::path base : split(first_set_variable({"XDG_DATA_DIRS"}, "/usr/local/share:/usr/share"), ":")) {
    if (base.is_absolute()) folders.push_back((base / "applications").lexically_normal());
  }
  return folders;
}

class LauncherSearch {
 public:
  void search(const fs::path& top, const fs::path& folder, const std::string& prefix) {
    // A folder may be listed twice, or have a link back to itself.
    std::error_code ignored;
    if (!visited_.insert(canonical(folder, ignored)).second) return;
    for (const fs::path& entry : entries_of(folder)) {
      if (is_directory(entry, ignored)) {
        search(top, entry, prefix + entry.filename().native() + '-');
      } else if (entry.extension() == ".desktop") {
        add(prefix + entry.stem().native(), entry, top);
      }
    }
  }

  std::map<std::string, Launcher> found;

 private:
  void add(const std::string& id, const fs::path& file, const fs::path& top) {
    if (const auto earlier = found.find(id); earlier != found.end()) {
      earlier->second.overridden.push_back(file);
      return;
    }
    try {
      found.emplace(id, Launcher{id, file, top, DesktopEntry(read_whole(file))});
    } catch (const Error&) {
      // The desktop cannot read it either.
    }
  }

  std::set<fs::path> visited_;
};

std::string program_of(const DesktopEntry& entry) {
  const std::vector<std::string> command = command_of(entry);
  return command.empty() ? "" : fs::path(command[0]).filename();
}

/// "darktable" for org.darktable.darktable. An ID such as python3.11 ends in a version, and has no shorter form.
std::string short_id(const std::string& id) {
  const std::string last = id.substr(id.rfind('.') + 1);
  return last.find_first_not_of("0123456789") == std::string::npos ? id : last;
}

/// KDE gives such a command to a shell. It would not start from behind the wrapper, which runs a program.
bool needs_shell(const DesktopEntry::Line& line) {
  if (!is_command(line)) return false;
  const std::vector<ExecWord> words = exec_words(line.value).value_or(std::vector<ExecWord>{});
  if (words.empty()) return false;
  const std::string& first = words[0].text;
  const bool is_assignment = first.find('=') < first.find('/');
  return is_assignment || first == "cd" || first == "export" || first == "source" || first == "." || first == "exec";
}

enum class Fit { none, program, name, id_in_any_case, id };

Fit fit_of(const Launcher& launcher, const std::string& wanted) {
  const auto is_wanted = [&](const fs::path& file) {
    std::error_code ignored;
    return contains(wanted, "/") && equivalent(file, wanted, ignored);
  };
  if (is_wanted(launcher.file) || std::any_of(launcher.overridden.begin(), launcher.overridden.end(), is_wanted))
    return Fit::id;
  if (launcher.id == wanted || launcher.id + ".desktop" == wanted) return Fit::id;
  const std::string plain = lower_case(wanted);
  const std::string id = lower_case(launcher.id);
  if (id == plain || id + ".desktop" == plain) return Fit::id_in_any_case;
  for (const DesktopEntry::Line& line : launcher.entry.lines) {
    const bool is_name =
        line.group == DesktopEntry::main_group && (line.key == "Name" || starts_with(line.key, "Name["));
    if (is_name && lower_case(trim(unescaped_value(line.value))) == plain) return Fit::name;
  }
  const std::vector<std::string> command = command_of(launcher.entry);
  const bool is_program = !command.empty() && (command[0] == wanted || lower_case(program_of(launcher.entry)) == plain);
  return is_program || short_id(id) == plain ? Fit::program : Fit::none;
}

/// A snap's command is ROOT/bin/NAME, and its description is in ROOT/NAME/current.
bool is_classic_snap(const DesktopEntry& entry, const std::string& snap) {
  const fs::path root = fs::path(command_of(entry).at(0)).parent_path().parent_path();
  const std::string description = read_start(root / snap / "current/meta/snap.yaml", most_user_file_bytes).value_or("");
  const std::vector<std::string> lines = split(description, "\r\n");
  return std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    return starts_with(line, "confinement:") && contains(line, "classic");
  });
}

}  // namespace

std::string Launcher::name() const {
  const std::string text = entry.localised("Name", first_set_variable({"LC_ALL", "LC_MESSAGES", "LANG"}, "C"));
  return text.empty() ? id : text;
}

std::string Launcher::title() const { return name() == id ? id : fmt::format("{} ({})", name(), id); }

bool Launcher::is_users() const { return folder == user_launcher_folder(); }

fs::path user_launcher_folder() { return required_base_folder("XDG_DATA_HOME", ".local/share") / "applications"; }

std::vector<Launcher> all_launchers() {
  LauncherSearch search;
  for (const fs::path& folder : launcher_folders()) search.search(folder, folder, "");
  std::vector<Launcher> launchers;
  launchers.reserve(search.found.size());
  for (auto& [id, launcher] : search.found) launchers.push_back(std::move(launcher));
  return launchers;
}

bool is_application(const Launcher& launcher) {
  return trim(launcher.entry.get("Type")) == "Application" && !launcher.entry.is_true("Hidden");
}

std::vector<Launcher> launchers_named(const std::string& wanted, const std::vector<Launcher>& launchers) {
  // Where the fit is the same, one that the menu shows goes before a helper that only opens files.
  std::pair<Fit, bool> best{Fit::program, false};
  std::vector<Launcher> fitting;
  for (const Launcher& launcher : launchers) {
    const std::pair rank{fit_of(launcher, std::string(trim(wanted))), !launcher.entry.is_true("NoDisplay")};
    if (rank > best) fitting.clear();
    if (rank >= best) fitting.push_back(launcher);
    best = std::max(best, rank);
  }
  return fitting;
}

Launcher launcher_named(const std::string& wanted, const std::vector<Launcher>& launchers) {
  std::vector<Launcher> fitting = launchers_named(wanted, launchers);
  if (fitting.size() == 1) return std::move(fitting[0]);
  std::string list;
  for (const Launcher& launcher : fitting) list += fmt::format("\n  {:40} {}", launcher.id, launcher.name());
  if (!list.empty())
    throw bad_input("'{}' fits {} launchers; give one or more of their IDs:{}", wanted, fitting.size(), list);
  if (contains(wanted, "/")) {
    throw bad_input("'{}' is not one of your menu's launchers; those are in {} and under XDG_DATA_DIRS", wanted,
                    user_launcher_folder().native());
  }
  std::vector<std::string> names;
  for (const Launcher& launcher : launchers) {
    names.insert(names.end(), {launcher.name(), launcher.id, short_id(launcher.id)});
  }
  throw bad_input("no application is named '{}'{}. A program with no launcher is started with clslice run", wanted,
                  names.empty() ? "" : fmt::format("; the nearest is '{}'", nearest_name(wanted, names)));
}

std::string obstacle_of(const DesktopEntry& entry) {
  const std::vector<std::string> command = command_of(entry);
  const std::string program = program_of(entry);
  if (!entry.get("X-Flatpak").empty() || program == "flatpak") {
    return "it is a Flatpak. Its sandbox has libraries and an OpenCL loader of its own, and cannot see clslice's. Use "
           "the application's distribution package or AppImage instead";
  }
  const bool is_messenger = program == "gapplication" || program == "gdbus" || program == "dbus-send" ||
                            program == "busctl" || program == "systemctl";
  if (is_messenger || (command.empty() && entry.is_true("DBusActivatable"))) {
    return "its launcher only asks D-Bus or systemd to start it, and they pass on none of the launcher's variables. "
           "clslice enable --all reaches it";
  }
  if (command.empty()) return "its launcher has no Exec line that can be read";
  if (std::any_of(entry.lines.begin(), entry.lines.end(), needs_shell)) {
    return "an Exec line of its launcher begins with a shell's syntax, and not with a program. Put env in front of "
           "NAME=VALUE, or give the whole command to sh -c";
  }

  std::string snap(trim(entry.get("X-SnapInstanceName")));
  if (snap.empty() && contains(command[0], "/snap/bin/")) snap = program.substr(0, program.find('.'));
  if (snap.empty() || is_classic_snap(entry, snap)) return "";
  return "it is a strictly confined snap, which has libraries of its own and cannot see clslice's. Use the "
         "application's distribution package, or a classic snap, instead";
}

}  // namespace clslice::cli
