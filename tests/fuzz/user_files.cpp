// The files that clslice shares with the user and the desktop. An edit must lose nothing that was there.

#include <algorithm>

#include "cli/enable/wrapping.hpp"
#include "cli/log_line.hpp"
#include "core/text.hpp"
#include "parsers.hpp"
#include "platform/rules.hpp"
#include "platform/warning_log.hpp"

namespace clslice::fuzz {
namespace {

/// Every setting but the one that rules_text() changes.
std::vector<std::string> other_rule_settings(const Rules& rules) {
  std::vector<std::string> found;
  for (const Section& table : rules.tables()) {
    for (const Setting& setting : table.settings) {
      if (lower_case(table.name) != "xmrig" || setting.key != "budget")
        found.push_back(table.name + '\n' + setting.key + '\n' + to_toml(setting.value));
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

bool rules_text(const std::string& text) {
  const Rules before(text, "/rules.toml");
  const bool is_sound = before.problems().empty();
  if (is_sound) read_back([&] { return before.for_program("xmrig"); });

  const std::string saved = with_setting(text, "/rules.toml", "xmrig", "budget", std::string("3ms"));
  const Rules after = read_back([&] { return Rules(saved, "/rules.toml"); });
  require(other_rule_settings(after) == other_rule_settings(before), "saving a rule keeps the others");
  if (is_sound)
    require(read_back([&] { return after.for_program("xmrig"); }).options.budget == Duration(3), "a saved rule holds");
  return is_sound;
}

bool launcher_text(const std::string& text) {
  const cli::DesktopEntry entry(text);
  require(entry.text() == text, "a launcher is written as it was read");
  entry.localised("Name", "de_DE.UTF-8@euro");
  cli::provenance_of(entry);
  const cli::DesktopEntry plain(cli::disabled_entry(entry).text());
  const std::vector<std::string> command = cli::command_of(plain);
  if (command.empty() || contains(plain.text(), "X-Clslice-") || contains(plain.text(), "test -x")) return false;

  const cli::Wrapper wrapper{"/a b/100%/$x\\\"/clslice", "layer"};
  const cli::DesktopEntry enabled(cli::enabled_entry(plain, wrapper, {"/a.desktop", " link", "1f", 2, true}).text());
  const std::optional<cli::Wrapper> found = cli::wrapper_of(enabled);
  require(found && found->program == wrapper.program && found->route == wrapper.route, "the wrapper reads back");
  require(cli::command_of(enabled) == command, "enabling keeps the command");
  require(!enabled.is_true("DBusActivatable"), "an enabled launcher is started by its command");
  require(cli::disabled_entry(enabled).text() == plain.text(), "disabling undoes enabling, to the byte");
  return true;
}

bool exec_value(const std::string& text) {
  std::string argument = text;
  argument.erase(std::remove(argument.begin(), argument.end(), '%'), argument.end());  // Field codes stay as written.
  const auto again = cli::exec_words(cli::exec_argument(argument));
  require(again && again->size() == 1 && again->front().text == argument, "any text can be an argument");
  return cli::exec_words(text).has_value();
}

bool log_text(const std::string& text) {
  const std::string line = log_line(text, text);
  require(line.find_first_of("\r\n") == line.size() - 1, "a warning is one line");
  require(line.size() < most_logged_warning_bytes + 128, "a line is bounded");
  const std::optional<cli::LoggedWarning> warning = cli::parse_log_line(line.substr(0, line.size() - 1));
  require(warning && warning->text.size() >= std::min(text.size(), most_logged_warning_bytes) &&
              !contains(warning->text, "\t"),
          "any warning of any program reads back");
  return cli::parse_log_line(text).has_value();
}

}  // namespace

std::vector<Parser> user_file_parsers() {
  const std::string launcher =
      "# A comment\n[Desktop Entry]\nName=Paint\nName[de]=Malen\nExec = paint \"a \\\\$b\" 100%% %F\n"
      "DBusActivatable=true\n\n[Desktop Action new]\nExec=env A=1 paint 'x y'";
  return {
      {"rules",
       {"format = 1\n[\"*\"] # all\nbudget = \"8ms\"\n\n[xmrig]\nshare = \"50%\"\nexempt = ['é', 'b']\n",
        "\xEF\xBB\xBFXMRig = { priority = 'low', Budget = 2 }\r\n[python3.11]\r\nenabled = false",
        "xmrig.share = 0.5\nother.cache = '~/cache'\n", "[xmrig.old]\nbudget = '''1 ms'''\n"},
       rules_text},
      {"launcher",
       {launcher, "\xEF\xBB\xBF[Desktop Entry]\r\nTryExec=a\r\nExec=/bin/a\\sb\r\n",
        cli::enabled_entry(cli::DesktopEntry(launcher), {"/bin/clslice", ""}, {}).text()},
       launcher_text},
      {"launcher command", {R"(a "b \\" c" 'd e' \s %f)"}, exec_value},
      {"log", {"1\t1772442847\t4121\tdarktable\tkernel 'k' runs whole"}, log_text},
  };
}

}  // namespace clslice::fuzz
