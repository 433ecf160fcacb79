#include "platform/rules.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clslice/error.hpp"
#include "core/text.hpp"
#include "core/variables.hpp"
#include "platform/files.hpp"
#include "platform/warning_log.hpp"
#include "support/shell.hpp"
#include "support/temporary_folder.hpp"

namespace clslice {
namespace {

Rule rule_in(const std::string& text, const std::string& program) {
  return Rules(text, "/c/rules.toml").for_program(program);
}

std::string rule_refusal(const std::string& text) {
  try {
    rule_in(text, "a");
    return "(accepted)";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Rules, AnExactNameOverridesWildcardsAndALaterTableAnEarlier) {
  const std::string text = R"(format = 1
    [Python3]
    share = "50 %"
    ["python*"]
    share = 0.9
    budget = 2
    Max-Groups = 3
    ["*"]
    budget = "8ms"
    [soffice.bin]
    enabled = "off"
    exempt = ["a", "b"]
    cache = "twins"
    [empty])";
  const Options python = rule_in(text, "python3").options;
  EXPECT_EQ(python.share, 0.5);
  EXPECT_EQ(python.budget, Duration(8));
  EXPECT_EQ(python.max_groups, 3U);
  EXPECT_EQ(rule_in(text, "python3.11").options.share, 0.9);
  const Rule office = rule_in(text, "soffice.bin");
  EXPECT_EQ(office.is_enabled, false);
  EXPECT_EQ(office.options.exempt, (Texts{"a", "b"}));
  EXPECT_EQ(office.options.cache, "/c/twins");
  EXPECT_EQ(rule_in(text, "soffice").is_enabled, std::nullopt);
}

TEST(Rules, MistakesNameTheirLine) {
  using ::testing::HasSubstr;
  EXPECT_THAT(rule_refusal("new_key = 1\nformat = 2"), HasSubstr("rules.toml:2: format: this clslice reads format 1"));
  EXPECT_THAT(rule_refusal("share = 0.5"), HasSubstr(":1: share: put it under a program's name"));
  EXPECT_THAT(rule_refusal("[a]\n\nshare = 1e-9"), HasSubstr(":3: share: a share of"));
  EXPECT_THAT(rule_refusal("[a]\nshare = 1\nSHARE = 1"), HasSubstr("given twice"));
  EXPECT_THAT(rule_refusal("[a]\nshare = 50%"), HasSubstr(":2: cannot read"));
  EXPECT_EQ(rule_refusal("[b]\nshare = 7.5"), "(accepted)");
}

TEST(Rules, SettingAKeyLeavesEveryOtherByte) {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"", "[a]\nshare = \"5%\"\n"},
      {"[b] # é\nshare = 1", "[b] # é\nshare = 1\n\n[a]\nshare = \"5%\"\n"},
      {"# Top\r\n[A]\r\n  Share =  0.5 # why\r\n[b]\r\n", "# Top\r\n[A]\r\n  Share =  \"5%\" # why\r\n[b]\r\n"},
      {"[a]\r\n  budget = 2 # é\r\n\r\n# On b\r\n[b]",
       "[a]\r\n  budget = 2 # é\r\n  share = \"5%\"\r\n\r\n# On b\r\n[b]"},
      {"[a] # none\n# share = 1\n", "[a] # none\nshare = \"5%\"\n# share = 1\n"},
      {"[a]\nexempt = [\n 'k',\n]", "[a]\nexempt = [\n 'k',\n]\nshare = \"5%\""},
      {"[a]\nshare = '''\n50%'''\n", "[a]\nshare = \"5%\"\n"},
      {"\xef\xbb\xbf"
       "a = {cache = 'é', share = 1}",
       "\xef\xbb\xbf"
       "a = {cache = 'é', share = \"5%\"}"},
      {"a = { budget = 2 }\n", "a = { budget = 2, share = \"5%\" }\n"},
      {"a = {}\n", "a = {share = \"5%\"}\n"},
      {"a.budget = 2\nb.budget = 3\n", "a.budget = 2\na.share = \"5%\"\nb.budget = 3\n"},
      {"[a.bin]\nshare = 1\n", "[a.bin]\nshare = 1\n\n[a]\nshare = \"5%\"\n"}};
  for (const auto& [before, after] : changes)
    EXPECT_EQ(with_setting(before, "f", "a", "share", std::string("5%")), after);
  EXPECT_THROW(with_setting("format = 1", "f", "format", "share", 1.0), Error);
}

TEST(Rules, AnyProgramsNameStaysText) {
  for (const std::string name : {"a.b", "x]\n[y", "my \"app\"", "C:\\é.exe", "it's", "[ab]"}) {
    const std::string text = with_setting(with_setting("", "f", name, "share", 0.25), "f", name, "share", 0.5);
    EXPECT_EQ(Rules(text, "f").tables().size(), 1) << text;
    EXPECT_EQ(rule_in(text, name).options.share, 0.5) << text;
  }
}

TEST(Variables, AMisspeltOneIsGivenTheNearestName) {
  for (const auto& [entry, nearest] :
       {std::pair("CLSLICE_BUGDET=1", "BUDGET"), std::pair("clslice_share=1", "SHARE"),
        std::pair("CLSLICE_MAXGROUPS=1", "MAX_GROUPS"), std::pair("CLSLICE_BUDGET_MS=1", "BUDGET"),
        std::pair("CLSLICE_PRIO=low", "PRIORITY"), std::pair("CLSLICE_CACHE_DIR=a", "CACHE")}) {
    const std::array<const char*, 5> environment{"HOME=/", "CLSLICE_BUDGET=1", entry, "CLSLICE_EMPTY=", nullptr};
    const std::vector<UnknownVariable> unknown = unknown_variables(environment.data());
    ASSERT_EQ(unknown.size(), 1) << entry;
    EXPECT_THAT(unknown[0].warning, ::testing::EndsWith(std::string("CLSLICE_") + nearest));
  }
}

TEST(Variables, AllThatTheSourceNamesAreKnown) {
  const std::string found =
      testing::run_shell("grep -rhE 'variable|[gs]etenv' '" SOURCE_FOLDER "/src' | grep -oE '\"CLSLICE_[A-Z_]+\"'")
          .output;
  EXPECT_THAT(known_variables(), ::testing::Contains("CLSLICE_TRACE"));
  EXPECT_THAT(found, ::testing::HasSubstr("CLSLICE_TRACE"));
  for (const std::string& name : split(found, "\"\n")) EXPECT_THAT(known_variables(), ::testing::Contains(name));
}

TEST(WarningLog, StaysBoundedAndWholeUnderSeveralWriters) {
  const testing::TemporaryFolder folder;
  const auto write_many = [&] {
    setenv("XDG_STATE_HOME", (folder.path() / "not/yet").c_str(), 1);
    for (int count = 0; count < 500; ++count) log_warning("two\nlines\t" + std::string(3000, 'x'));
    _exit(0);
  };
  for (int writer = 0; writer < 4; ++writer) {
    if (fork() == 0) write_many();
  }
  while (wait(nullptr) > 0) {
  }
  std::string kept;
  for (const auto& file : entries_of(folder.path() / "not/yet/clslice")) kept += read_start(file, 1 << 23).value();
  EXPECT_GE(kept.size(), most_log_bytes);
  EXPECT_LE(kept.size(), 4 * most_log_bytes + 8 * most_logged_warning_bytes);
  for (const std::string& line : split(kept, "\n")) {
    const std::vector<std::string> fields = split(line, "\t");
    ASSERT_EQ(fields.size(), 5);
    ASSERT_EQ(fields[4], "two lines " + std::string(most_logged_warning_bytes - 10, 'x') + "...");
  }
}

}  // namespace
}  // namespace clslice
