// How a subcommand declares its arguments. Only command.cpp sees the parser, which is slow to compile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clslice/options.hpp"

namespace CLI {
class App;
}

namespace clslice::cli {

enum ExitStatus { exit_success = 0, exit_failure = 1, exit_bad_input = 2 };

/// What a command takes, as its help shows it.
struct Usage {
  struct Argument {
    std::vector<std::string> flags;  ///< None for a positional argument.
    std::string value_name;          ///< Empty for a flag that takes no value.
    std::string help;
    bool repeats = false;
  };

  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::vector<Usage> subcommands;
};

/// The value name of the words that rest() takes.
inline constexpr const char* command_line_name = "COMMAND...";

/// A view of one command. Variables that are passed by reference are filled in before the action runs, so they must
/// live that long: keep them in a shared_ptr that the action holds.
class Command {
 public:
  using Action = std::function<int()>;

  /// `chosen` receives the action of the command that the arguments name.
  Command(CLI::App& app, Action& chosen) : app_(app), chosen_(chosen) {}

  /// A command with subcommands requires one.
  Command subcommand(const std::string& name, const std::string& help);

  /// Leaves this command out of the help.
  void hide();

  void flag(const std::string& name, bool& is_set, const std::string& help);

  /// A `name` with no dashes is a positional argument. It is optional either way.
  void value(const std::string& name, const std::string& value_name, std::optional<std::string>& text,
             const std::string& help);

  /// The flags of the option table: all of them, or those in `only`. `as_variables`, if given, receives each flag that
  /// was used as "CLSLICE_NAME=text", for a child's environment.
  void options(Options& options, const std::vector<std::string>& only = {},
               std::vector<std::string>* as_variables = nullptr);

  /// Everything from the first word that is not a flag on, or after "--", untouched.
  void rest(const std::string& name, std::vector<std::string>& words, const std::string& help);

  /// The positional arguments that no other takes, untouched. Flags may stand among them, up to "--".
  void words(const std::string& name, std::vector<std::string>& words, const std::string& help,
             const std::string& value_name = "");

  /// Declares `help [COMMAND]`.
  void add_help();

  Usage usage() const;

  /// `action` returns the exit status, or throws Error.
  void on_run(Action action);

 private:
  CLI::App& app_;
  Action& chosen_;
};

/// Parses the arguments, runs the action that they name, and turns what it throws into a message and a status.
int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare);

}  // namespace clslice::cli
