#include "command_fixture.hpp"

namespace clslice::testing {
namespace {

using ProfileCommand = CommandFixture;

TEST_F(ProfileCommand, ListsAndShowsWithNoDevice) {
  folder.write("clslice/profiles/mine.toml", "inherits = 'rk3288'\nbudget = '2s'\n");
  const std::string list = run("profile list").output;
  EXPECT_TRUE(says(list, "rk3288"));
  EXPECT_TRUE(says(list, "mine.toml"));
  EXPECT_EQ(json_of("profile show PANFROST").at("watchdog"), "500ms");
  EXPECT_TRUE(says(run("profile show mine 2>&1").output, "warning: a budget of 2 s is near"));
}

TEST_F(ProfileCommand, ADriversBannerDoesNotSpoilTheReport) {
  add_driver("pocl", "libpocl.so.2");
  add_driver("rude", RUDE_DRIVER);
  EXPECT_EQ(json_of("profile show 2>/dev/null").at("name"), "pocl");
}

TEST_F(ProfileCommand, NamesWhatIsWrong) {
  folder.write("bad.toml", "\nbugdet = '4ms'\n");
  expect_refusal("profile show bad.toml", "bad.toml:2: bugdet");
  expect_refusal("profile show rk9999", "rk3288");
  expect_refusal("profile show", "no OpenCL device", 1);
}

}  // namespace
}  // namespace clslice::testing
