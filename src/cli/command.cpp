#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/output.hpp"
#include "core/errors.hpp"
#include "core/option_table.hpp"

namespace clslice::cli {

Command Command::subcommand(const std::string& name, const std::string& help) {
  app_.require_subcommand(0, 1);
  return {*app_.add_subcommand(name, help), chosen_};
}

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
  this->words(name, words, help);
}

void Command::words(const std::string& name, std::vector<std::string>& words, const std::string& help) {
  const auto store = [&words](const CLI::results_t& given) {
    words = given;
    return true;
  };
  // In a list of open length, the parser takes a word such as "[a,b]" for two. So this one is merely never full.
  constexpr int beyond_any_command_line = 1 << 24;
  app_.add_option(name, store, help)->take_all()->expected(beyond_any_command_line, -1);
}

void Command::on_run(Action action) {
  app_.callback([&chosen = chosen_, action = std::move(action)] { chosen = action; });
}

int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Keeps a GPU usable while it computes, by running long OpenCL launches as short slices.", "clslice");
  try {
    app.set_version_flag("--version", "clslice " CLSLICE_VERSION);
    Command::Action chosen;
    Command root(app, chosen);
    declare(root);
    app.parse(argc, argv);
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
