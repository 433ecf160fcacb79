// clslice help, completion and the man page.
#include "core/text.hpp"
#include "home_fixture.hpp"

namespace clslice::testing {
namespace {

class Help : public HomeFixture {
 protected:
  /// What bash is given for a line that it has cut into these words.
  std::string completed(const std::string& words) const {
    folder.write("complete.sh", R"sh(source "$1"; shift; compopt() { echo -n "($2) "; }
      COMP_WORDS=(clslice "$@") COMP_CWORD=$#; _clslice; echo "${COMPREPLY[*]}")sh");
    return std::string(trim(output_of("bash complete.sh $SOURCE/packaging/completions/clslice.bash " + words)));
  }

  /// Those that have no commands of their own.
  std::vector<std::string> commands() const {
    std::vector<std::string> all =
        split(output_of("clslice help | sed -nE 's/^  ([a-z]+) .*/\\1/p' | grep -vx profile"), "\n");
    EXPECT_GT(all.size(), 10);
    all.insert(all.end(), {"profile list", "profile show"});
    return all;
  }

  std::vector<std::string> flags_in_help(const std::string& command) const {
    return split(output_of("clslice help " + command + " | sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\\2/p'"), "\n");
  }
};

TEST_F(Help, IsTheSameAsTheFlagsAndNamesTheNearestCommand) {
  for (const std::string command : {"", "run", "profile show"}) {
    EXPECT_EQ(output_of("clslice help " + command), output_of("clslice " + command + " --help"));
  }
  expect_failure("clslice help enabel", 2, "the nearest is 'enable'");
  expect_failure("clslice docter", 2, "the nearest is 'doctor'");
}

TEST_F(Help, CompletionAndTheManPageHaveEveryCommandAndFlag) {
  const std::string page = output_of("groff -man -ww -Tascii -P-cbou -rLL=200n $BUILD/packaging/clslice.1");
  EXPECT_FALSE(says(page, "warning:"));
  const std::string offered = completed("''") + ' ';
  for (const std::string& command : commands()) {
    EXPECT_TRUE(says(offered, (split(command, " ")[0] + ' ').c_str()));
    EXPECT_TRUE(says(page, ("\n       " + command).c_str()));
    const std::vector<std::string> flags = flags_in_help(command);
    EXPECT_EQ(split(completed(command + " --"), " "), flags) << command;
    for (const std::string& flag : flags) EXPECT_TRUE(contains(page, flag)) << flag << " of " << command;
  }
}

TEST_F(Help, CompletesValues) {
  folder.write("system/applications/my paint.desktop", "[Desktop Entry]\nType=Application\nExec=paint\n");
  EXPECT_EQ(completed("run --priority ''"), "low normal high");
  EXPECT_EQ(completed("run --route = s"), "stand-in");
  EXPECT_EQ(completed("run --budget 2ms --report r"), "(default)");
  EXPECT_EQ(completed("run --budget 2ms subje"), "(default) subject");
  EXPECT_EQ(completed("run -- subject --b"), "(default)");
  EXPECT_EQ(completed("help profile ''"), "list show");
  EXPECT_EQ(completed("profile show rk32"), "(default) rk3288");
  EXPECT_EQ(completed("enable m"), "my\\ paint");
  EXPECT_EQ(completed("disable m"), "");
}

}  // namespace
}  // namespace clslice::testing
