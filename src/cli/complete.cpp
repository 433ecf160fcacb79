// The hidden command behind the shells' completion in packaging/completions. It answers from the declarations that the
// parser uses, so a new flag needs nothing here unless it has a new kind of value.
//
// It takes the words after "clslice", up to the one that is being typed, which may be empty. The first line of its
// answer says what the shell is to add by itself: "words" for nothing, "files", "folders", or "command N" if the word
// numbered N from 0 begins another program's command line. Each further line is a candidate, a tab, and a description.
#include <algorithm>
#include <memory>

#include "arbiter/status_file.hpp"
#include "arbiter/status_folder.hpp"
#include "cli/enable/launchers.hpp"
#include "cli/enable/wrapping.hpp"
#include "cli/output.hpp"
#include "cli/subcommands.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "platform/profile_catalog.hpp"

namespace clslice::cli {
namespace {

class Completions {
 public:
  explicit Completions(std::string typed) : typed_(std::move(typed)) {}

  std::string text() const { return kind + '\n' + candidates_; }

  void offer(const std::string& word, const std::string& description = "") {
    if (!starts_with(word, typed_) || word.find_first_of("\t\n") != std::string::npos) return;
    candidates_ += word + '\t' + description.substr(0, description.find('\n')) + '\n';
  }

  void offer_flags(const Usage& command) {
    for (const Usage::Argument& argument : command.arguments) {
      for (const std::string& flag : argument.flags) offer(flag, argument.help);
    }
  }

  void offer_subcommands(const Usage& command) {
    for (const Usage& subcommand : command.subcommands) offer(subcommand.name, subcommand.help);
  }

  /// A value's name says what it can be. Words in lower case between bars stand for themselves.
  void offer_values(const std::string& value_name) {
    for (const std::string& choice : split(value_name, "|")) {
      if (choice == lower_case(choice)) offer(choice);
      if (choice == "FILE" || choice == "DIR") kind = choice == "FILE" ? "files" : "folders";
    }
    if (value_name == "ROUTE") offer_values("auto|layer|stand-in|preload");
    if (value_name == "DEVICE") offer_values("gpu|cpu");
    if (value_name == "APP" || value_name == "ENABLED-APP") offer_applications(value_name != "APP");
    if (value_name == "PROGRAM") offer_programs();
    if (value_name != "NAME|FILE") return;
    for (const ProfileFile& profile : ProfileCatalog(user_profile_folder()).profiles)
      offer(profile.name, profile.description);
  }

  std::string kind = "words";

 private:
  void offer_applications(bool only_enabled) {
    for (const Launcher& launcher : all_launchers()) {
      const bool is_in_menu = is_application(launcher) && !launcher.entry.is_true("NoDisplay");
      if (only_enabled ? is_enabled(launcher.entry) : is_in_menu) offer(launcher.id, launcher.name());
    }
  }

  void offer_programs() {
    for (const std::filesystem::path& file : all_status_files()) {
      const std::optional<pid_t> pid = status_owner(file);
      const std::optional<ProcessStatus> status = read_process_status(file);
      if (pid && status) offer(status->program.text(), fmt::format("Process {}", *pid));
    }
  }

  std::string typed_;
  std::string candidates_;
};

const Usage* subcommand_of(const Usage& command, const std::string& name) {
  const auto found = std::find_if(command.subcommands.begin(), command.subcommands.end(),
                                  [&](const Usage& subcommand) { return subcommand.name == name; });
  return found == command.subcommands.end() ? nullptr : &*found;
}

const Usage::Argument* flag_with_value(const Usage& command, const std::string& word) {
  for (const Usage::Argument& argument : command.arguments) {
    if (!argument.value_name.empty() && std::count(argument.flags.begin(), argument.flags.end(), word) != 0)
      return &argument;
  }
  return nullptr;
}

/// The value name of the positional argument that comes after `given` of them.
std::string next_positional(const Usage& command, std::size_t given) {
  for (const Usage::Argument& argument : command.arguments) {
    if (argument.flags.empty() && (argument.repeats || given-- == 0)) return argument.value_name;
  }
  return "";
}

std::string complete(const Usage& root, const std::vector<std::string>& words) {
  const Usage* command = &root;
  const Usage* topic = &root;  // What the words after "help" have named so far.
  const Usage::Argument* awaited = nullptr;
  std::size_t positionals = 0;
  bool has_ended_flags = false;
  const auto is_flag = [&](const std::string& word) { return !has_ended_flags && starts_with(word, "-"); };

  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool is_positional = awaited == nullptr && !is_flag(word);
    if (is_positional && next_positional(*command, positionals) == command_line_name)
      return fmt::format("command {}\n", at);
    if (at + 1 == words.size()) break;
    if (awaited != nullptr) {
      if (word != "=") awaited = nullptr;  // Bash makes three words of --flag=value.
    } else if (!is_positional) {
      has_ended_flags = word == "--";
      awaited = flag_with_value(*command, word);
    } else if (const Usage* subcommand = subcommand_of(*command, word)) {
      command = subcommand;
    } else {
      ++positionals;
      if (topic != nullptr) topic = subcommand_of(*topic, word);
    }
  }

  const std::string typed = words.empty() ? "" : words.back();
  Completions completions(awaited != nullptr && typed == "=" ? "" : typed);
  if (awaited != nullptr) {
    completions.offer_values(awaited->value_name);
    return completions.text();
  }
  const std::string value_name = next_positional(*command, positionals);
  if (is_flag(typed) || (value_name.empty() && command->subcommands.empty() && !has_ended_flags)) {
    completions.offer_flags(*command);
  } else {
    completions.offer_subcommands(value_name == "TOPIC" && topic != nullptr ? *topic : *command);
    completions.offer_values(value_name);
  }
  return completions.text();
}

}  // namespace

void add_complete(Command& root) {
  const auto words = std::make_shared<std::vector<std::string>>();
  Command command = root.subcommand("complete", "Complete a command line for a shell");
  command.hide();
  command.rest("words", *words, "After --, the words so far");
  command.on_run([root, words] {
    print(complete(root.usage(), *words));
    return exit_success;
  });
}

}  // namespace clslice::cli
