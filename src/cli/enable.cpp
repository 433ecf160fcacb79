// clslice enable, disable and env. docs/reference/enable.md is their manual.
#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/enable/applications.hpp"
#include "cli/enable/overview.hpp"
#include "cli/enable/session.hpp"
#include "cli/subcommands.hpp"
#include "cli/user_files.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"
#include "platform/user_folders.hpp"
#include "platform/warning_log.hpp"

namespace clslice::cli {
namespace {

struct EnableRequest {
  std::vector<std::string> applications;
  std::optional<std::string> route;
  bool all = false;
  bool list = false;
  bool json = false;

  std::optional<Route::Kind> wanted_route() const { return parse_route(route.value_or("auto")); }
};

void check_subject(const EnableRequest& request, const char* verb) {
  if (request.all && !request.applications.empty()) throw bad_input("give applications or --all, and not both");
  const auto is_blank = [](const std::string& name) { return trim(name).empty(); };
  const std::vector<std::string>& names = request.applications;
  if (request.all || (!names.empty() && std::none_of(names.begin(), names.end(), is_blank))) return;
  throw bad_input("name an application, as in: clslice {} darktable. Or give --all, for your whole session", verb);
}

/// A desktop would refuse a launcher with other bytes, and the application could then not be started.
std::string checked_own_path() {
  std::string path = std::filesystem::read_symlink("/proc/self/exe");
  const bool is_utf8 = Json::parse(json_text(path)) == path;
  if (is_utf8 && std::none_of(path.begin(), path.end(), [](unsigned char byte) { return byte < ' '; })) return path;
  throw failure(0, "clslice's path '{}' is not printable UTF-8; move clslice to another folder", path);
}

template <class Keep>
std::vector<Launcher> only(std::vector<Launcher> launchers, const Keep& keep) {
  launchers.erase(std::remove_if(launchers.begin(), launchers.end(), std::not_fn(keep)), launchers.end());
  return launchers;
}

bool is_enabled_by_user(const Launcher& launcher) { return launcher.is_users() && is_enabled(launcher.entry); }

/// One that fails does not hold up the others.
int change_each(const std::vector<std::string>& ids, const char* verb,
                const std::function<std::string(const Launcher&, const std::vector<Launcher>&)>& change) {
  int status = exit_success;
  for (const std::string& id : ids) {
    const std::vector<Launcher> all = all_launchers();  // As the change before has left them.
    const auto launcher = std::find_if(all.begin(), all.end(), [&](const Launcher& one) { return one.id == id; });
    try {
      if (launcher != all.end()) print(change(*launcher, all));
    } catch (const Error& error) {
      print_error(fmt::format("cannot {} {}: {}", verb, launcher->title(), error.what()));
      status = exit_failure;
    }
  }
  return status;
}

int enable_whole_session(const EnableRequest& request) {
  const Route route = choose_session_route(request.wanted_route());
  const std::string program = shell_word(checked_own_path());
  print(enable_session(route));
  print(fmt::format(
      "\nGNOME, KDE Plasma and systemd's user services read that file. For other desktops, such as Xfce, and for ssh, "
      "also add this to ~/.profile:\n  test -x {0} && eval \"$({0} env --all{1})\"\n",
      program, request.wanted_route() ? std::string(" --route ") + route.name() : ""));
  if (route.kind == Route::Kind::preload) {
    print_warning("disable this before you remove clslice, or every program will complain of LD_PRELOAD as it starts");
  } else if (const Route needed = choose_route(); needed.kind == Route::Kind::preload) {
    print_warning(fmt::format(
        "{}. So this misses the programs that are linked to the driver by its own name; enable each of those, or add "
        "--route preload",
        needed.reason));
  }
  return exit_success;
}

int run_enable(const EnableRequest& request) {
  if (request.json && !request.list) throw bad_input("--json goes with --list");
  if (request.list) {
    if (request.all || !request.applications.empty()) throw bad_input("--list changes nothing, so give it alone");
    request.json ? print_json(enabled_overview()) : print(overview_as_text(enabled_overview()));
    return exit_success;
  }
  check_subject(request, "enable");
  if (request.all) return enable_whole_session(request);

  const Route route = choose_route(request.wanted_route());  // If clslice cannot work, the user hears of it now.
  const Wrapper wrapper{checked_own_path(), request.wanted_route() ? route.name() : ""};
  const std::vector<Launcher> applications = only(all_launchers(), is_application);
  std::vector<std::string> ids;
  for (const std::string& name : request.applications) ids.push_back(launcher_named(name, applications).id);
  return change_each(ids, "enable", [&](const Launcher& launcher, const std::vector<Launcher>& all) {
    return enable_application(launcher, wrapper, all);
  });
}

int run_disable(const EnableRequest& request) {
  check_subject(request, "disable");
  const std::vector<Launcher> launchers = all_launchers();
  if (request.all) {
    print(disable_session());
    const std::filesystem::path profile = home_folder() / ".profile";
    if (contains(read_start(profile, most_user_file_bytes).value_or(""), " env --all")) {
      print(fmt::format("{} is yours, and was left alone. Remove its line with 'clslice env --all' too.\n",
                        profile.native()));
    }
    std::string ids;
    for (const Launcher& launcher : only(launchers, is_enabled_by_user)) ids += ' ' + shell_word(launcher.id);
    if (!ids.empty())
      print(fmt::format("Applications that you enabled by name stay enabled. To undo that: clslice disable{}\n", ids));
    return exit_success;
  }

  std::vector<std::string> ids;
  for (const std::string& name : request.applications) {
    const std::vector<Launcher> enabled = only(launchers_named(name, launchers), is_enabled_by_user);
    ids.push_back(launcher_named(name, enabled.empty() ? launchers : enabled).id);
  }
  const int status = change_each(ids, "disable", [&](const Launcher& launcher, const std::vector<Launcher>& /*all*/) {
    if (is_enabled_by_user(launcher)) return disable_application(launcher);
    return fmt::format("{} is not enabled. Nothing was changed.\n", launcher.title());
  });
  if (session_layer()) {
    print(
        "clslice is still enabled for your whole session. To exclude a program: clslice set PROGRAM --enabled off "
        "--save\n");
  }
  return status;
}

int print_variables(const EnableRequest& request) {
  const std::optional<Route::Kind> wanted = request.wanted_route();
  try {
    std::string script;
    for (const auto& [name, value] : (request.all ? choose_session_route(wanted) : choose_route(wanted)).variables) {
      script += fmt::format("export {}={}\n", name, shell_word(value));
    }
    print(script);
    return exit_success;
  } catch (const Error& error) {
    log_unless_seen(error.what(), "nothing is sliced");
    throw;
  }
}

}  // namespace

void add_enable(Command& root) {
  const auto request = std::make_shared<EnableRequest>();
  const char* names = "A name in the menu, the name of a program, or a desktop-file ID";
  const char* routes = "How to load clslice: auto, layer, stand-in or preload";

  Command enable = root.subcommand("enable", "Make a desktop application, or your whole session, use clslice");
  enable.words("application", request->applications, names, "APP");
  enable.flag("--all", request->all, "Every program of your session, from your next login, but not on CPU devices");
  enable.value("--route", "ROUTE", request->route, routes);
  enable.flag("--list", request->list, "Show what is enabled, and your rules");
  enable.flag("--json", request->json, "Print that list as JSON");
  enable.on_run([request] { return run_enable(*request); });

  Command disable = root.subcommand("disable", "Undo what enable did");
  disable.words("application", request->applications, names, "ENABLED-APP");
  disable.flag("--all", request->all, "Undo enable --all");
  disable.on_run([request] { return run_disable(*request); });

  Command env = root.subcommand("env", "Print the shell commands after which programs use clslice");
  env.flag("--all", request->all, "As for a whole session, so that CPU devices are left alone");
  env.value("--route", "ROUTE", request->route, routes);
  env.on_run([request] { return print_variables(*request); });
}

}  // namespace clslice::cli
