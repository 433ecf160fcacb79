#include "cli/command.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/output.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "core/variables.hpp"

namespace clslice::cli {
namespace {

std::vector<CLI::App*> shown_subcommands(CLI::App& app) {
  return app.get_subcommands([](CLI::App* command) { return !command->get_group().empty(); });
}

/// Throws Error.
CLI::App& subcommand_named(CLI::App& app, const std::string& name) {
  std::vector<std::string> names;
  for (CLI::App* command : shown_subcommands(app)) {
    if (command->get_name() == lower_case(name)) return *command;
    names.push_back(command->get_name());
  }
  if (names.empty()) throw bad_input("{} has no commands of its own, so there is no '{}'", app.get_name(), name);
  throw bad_input("there is no command '{}'; the nearest is '{}', and clslice help lists them all", name,
                  nearest_name(name, names));
}

Usage usage_of(CLI::App& app) {
  Usage usage{app.get_name(), app.get_description(), {}, {}};
  for (const CLI::Option* option : app.get_options()) {
    const std::string value_name = option->get_expected_max() == 0 ? "" : option->get_type_name();
    Usage::Argument argument{{}, value_name, option->get_description(), option->get_expected_max() > 1};
    for (const std::string& name : option->get_lnames()) argument.flags.push_back("--" + name);
    for (const std::string& name : option->get_snames()) argument.flags.push_back('-' + name);
    usage.arguments.push_back(std::move(argument));
  }
  for (CLI::App* command : shown_subcommands(app)) usage.subcommands.push_back(usage_of(*command));
  return usage;
}

/// The parser would show the count that stands for "any number" of words.
class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_expected_max() <= 1) return Formatter::make_option_opts(option);
    return option->get_type_name().empty() ? "" : ' ' + option->get_type_name();
  }

  std::string make_option_usage(const CLI::Option* option) const override {
    if (option->get_expected_max() <= 1) return Formatter::make_option_usage(option);
    return '[' + option->get_name() + "...]";
  }
};

/// The processes that this one starts then need not warn again.
void warn_of_unknown_variables() {
  for (const UnknownVariable& variable : unknown_variables(environ)) {
    print_warning(variable.warning);
    const char* earlier = std::getenv(warned_variable);
    setenv(warned_variable, (earlier != nullptr ? earlier + (' ' + variable.name) : variable.name).c_str(), 1);
  }
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help) {
  app_.require_subcommand(0, 1);
  return {*app_.add_subcommand(name, help), chosen_};
}

void Command::hide() { app_.group(""); }

void Command::flag(const std::string& name, bool& is_set, const std::string& help) {
  app_.add_flag(name, is_set, help);
}

void Command::value(const std::string& name, const std::string& value_name, std::optional<std::string>& text,
                    const std::string& help) {
  const auto store = [&text](const std::string& given) { text = given; };
  app_.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

void Command::options(Options& options, const std::vector<std::string>& only, std::vector<std::string>* as_variables) {
  for (const OptionSpec& spec : option_table()) {
    if (!only.empty() && std::find(only.begin(), only.end(), spec.name) == only.end()) continue;
    const auto store = [&options, &spec, as_variables](const std::string& text) {
      options.set(spec.name, text);
      if (as_variables != nullptr) as_variables->push_back(spec.variable() + '=' + text);
    };
    if (spec.value_name.empty()) {
      app_.add_flag_callback(
          spec.flag(), [store] { store("on"); }, std::string(spec.help));
      continue;
    }
    app_.add_option_function<std::string>(spec.flag(), store, std::string(spec.help))
        ->type_name(std::string(spec.value_name))
        ->take_last();
  }
}

void Command::rest(const std::string& name, std::vector<std::string>& words, const std::string& help) {
  app_.positionals_at_end();
  this->words(name, words, help, command_line_name);
}

void Command::words(const std::string& name, std::vector<std::string>& words, const std::string& help,
                    const std::string& value_name) {
  const auto store = [&words](const CLI::results_t& given) {
    words = given;
    return true;
  };
  // In a list of unlimited length, the parser splits a word such as "[a,b]" in two. So this list has a limit that is
  // never reached.
  constexpr int beyond_any_command_line = 1 << 24;
  app_.add_option(name, store, help)->take_all()->expected(beyond_any_command_line, -1)->type_name(value_name);
}

void Command::add_help() {
  const auto names = std::make_shared<std::vector<std::string>>();
  Command help = subcommand("help", "List the commands, or show what one of them takes");
  help.words("command", *names, "Such as run, or profile show", "TOPIC");
  help.on_run([&root = app_, names] {
    root.clear();  // Or it would answer for the command that was parsed, which is this one.
    CLI::App* named = &root;
    std::string parents;
    for (const std::string& name : *names) {
      parents += (parents.empty() ? "" : " ") + named->get_name();
      named = &subcommand_named(*named, name);
    }
    print(named->help(parents));
    return exit_success;
  });
}

Usage Command::usage() const { return usage_of(app_); }

void Command::on_run(Action action) {
  app_.callback([&chosen = chosen_, action = std::move(action)] { chosen = action; });
}

int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Keeps a GPU usable while it computes, by running long OpenCL launches as short slices.", "clslice");
  try {
    app.set_version_flag("--version", "clslice " CLSLICE_VERSION);
    app.formatter(std::make_shared<HelpFormatter>());
    Command::Action chosen;
    Command root(app, chosen);
    declare(root);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ExtrasError&) {
      if (argv[1][0] != '-') subcommand_named(app, argv[1]);  // Its error says more than the parser's.
      throw;
    }
    warn_of_unknown_variables();
    if (chosen) return chosen();
    std::fputs(app.help().c_str(), stderr);
    return exit_bad_input;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_bad_input;
  } catch (const Error& error) {
    print_error(error.what());
    return error.kind() == Error::Kind::bad_input ? exit_bad_input : exit_failure;
  } catch (const std::exception& error) {
    print_error(error.what());
    return exit_failure;
  }
}

}  // namespace clslice::cli
