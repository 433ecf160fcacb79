#include <gtest/gtest.h>

#include <random>

#include "cli/enable/wrapping.hpp"
#include "clslice/error.hpp"

namespace clslice::cli {
namespace {

std::vector<std::string> word_texts(const std::string& written) {
  const std::vector<ExecWord> words = exec_words(written).value();
  std::vector<std::string> texts;
  for (const ExecWord& word : words) texts.push_back(word.text);
  return texts;
}

TEST(DesktopEntry, QuotesAsTheSpecificationSays) {
  EXPECT_EQ(exec_argument("/usr/bin/clslice"), "/usr/bin/clslice");
  EXPECT_EQ(exec_argument("50%"), "50%%");
  EXPECT_EQ(exec_argument(R"(a $b\c)"), R"("a \\$b\\\\c")");
  EXPECT_EQ(word_texts(R"(sh\s-c "echo \\"\\$1\\" \\x" 'a b'  %F)"),
            (std::vector<std::string>{"sh", "-c", R"(echo "$1" \x)", "a b", "%F"}));
  EXPECT_FALSE(exec_words("sh -c \"open"));
}

TEST(DesktopEntry, ChoosesTheTranslationInTheSpecificationsOrder) {
  const DesktopEntry entry("[Desktop Entry]\nName=a\nName[sr]=b\nName[sr@latin]=c\nName[sr_RS]=d\n[Other]\nName[de]=e");
  for (const auto& [locale, name] : {std::pair("sr_RS.UTF-8@latin", "d"), std::pair("sr_ME@latin", "c"),
                                     std::pair("sr_ME.UTF-8", "b"), std::pair("de_DE", "a"), std::pair("C", "a")}) {
    EXPECT_EQ(entry.localised("Name", locale), name) << locale;
  }
}

TEST(DesktopEntry, DisablingGivesBackEveryByteOfRandomLaunchers) {
  const std::vector<std::string> lines{"Exec=app %U",
                                       "Exec =  \"a b\" -c 'x' ",
                                       "Exec=env A=1 app\\s%f",
                                       "Exec=",
                                       "TryExec=other",
                                       "DBusActivatable = true",
                                       "DBusActivatable=true\t",
                                       "DBusActivatable=false",
                                       "",
                                       "#Exec=old",
                                       "[Desktop Action new]",
                                       "[X-Other]",
                                       "junk"};
  const std::string letters = "ab/ %$\"'`\\;#";
  std::mt19937 random(16);
  for (int round = 0; round < 1000; ++round) {
    const std::string end = random() % 2 == 0 ? "\n" : "\r\n";
    std::string text =
        (random() % 4 == 0 ? "\xef\xbb\xbf" : "# first" + end) + "[Desktop Entry]" + end + lines[random() % 3];
    for (auto count = random() % 8; count > 0; --count) text += end + lines[random() % lines.size()];
    std::string path = "/";
    for (auto count = random() % 8; count > 0; --count) path += letters[random() % letters.size()];

    const DesktopEntry enabled(enabled_entry(DesktopEntry(text), {path, "preload"}, {path, "", "1f", 2, true}).text());
    const Wrapper wrapper = wrapper_of(enabled).value_or(Wrapper{});
    ASSERT_EQ(wrapper.program, path) << enabled.text();
    ASSERT_EQ(wrapper.route, "preload");
    ASSERT_EQ(provenance_of(enabled).original, path);
    ASSERT_FALSE(enabled.is_true("DBusActivatable"));
    ASSERT_EQ(command_of(enabled), command_of(DesktopEntry(text)));
    ASSERT_EQ(disabled_entry(enabled).text(), text) << enabled.text();
  }
}

TEST(DesktopEntry, DisablingFindsAWrapperThatAnEditorHasQuotedAgain) {
  const DesktopEntry edited(R"sh([Desktop Entry]
Exec=nice /bin/sh -c 'test -x "$0" && eval "$("$0" env)"; exec "$@"' /bin/clslice app --mine %U
X-Clslice-Format=1
)sh");
  EXPECT_EQ(disabled_entry(edited).text(), "[Desktop Entry]\nExec=nice app --mine %U\n");
  EXPECT_THROW(disabled_entry(DesktopEntry("[Desktop Entry]\nX-Clslice-Format=2\n")), Error);
}

}  // namespace
}  // namespace clslice::cli
