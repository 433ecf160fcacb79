#include <cmath>
#include <map>

#include "core/option_table.hpp"
#include "property.hpp"

namespace clslice {
namespace {

Options from_variables(const std::map<std::string, std::string>& variables) {
  return options_from_variables([&](const char* name) {
    const auto entry = variables.find(name);
    return entry != variables.end() ? entry->second.c_str() : nullptr;
  });
}

TEST(Options, TakeNamesAndValuesAsPeopleTypeThem) {
  Options options;
  options.set(" Budget ", "2.5 ms\r\n");
  options.set("SHARE", "80%");
  options.set("max-groups", " 64");
  options.set("exempt", "scan, Reduce;sort\r\n");
  options.set("cache", " /my cache/\xFF \n");
  EXPECT_EQ(options.budget, Duration(2.5));
  EXPECT_EQ(options.share, 0.8);
  EXPECT_EQ(options.max_groups, 64U);
  EXPECT_EQ(options.exempt, (std::vector<std::string>{"scan", "Reduce", "sort"}));
  EXPECT_EQ(options.cache, "/my cache/\xFF");
}

TEST(Options, SuspendTakesAModeAndExceptions) {
  Options options;
  options.set("suspend", " Search = ALWAYS; Off,tiny=auto,\r\n");
  EXPECT_EQ(options.suspend->others, Suspend::off);
  EXPECT_EQ(options.suspend->kernels,
            (std::map<std::string, Suspend>{{"Search", Suspend::always}, {"tiny", Suspend::automatic}}));
}

TEST(Options, AnUnknownNameListsTheKnownOnes) {
  const std::string message = refusal_of([] { Options().set("bugdet", "4"); });
  EXPECT_CONTAINS(message, "'bugdet'");
  for (const OptionSpec& spec : option_table()) EXPECT_CONTAINS(message, std::string(spec.name));
}

TEST(Options, ABadValueIsNamedAndChangesNothing) {
  Options options;
  options.budget = Duration(3);
  options.share = 0.5;
  const std::vector<std::pair<std::string, std::string>> bad = {{"budget", "0"},
                                                                {"budget", "-4ms"},
                                                                {"budget", "61s"},
                                                                {"budget", "soon"},
                                                                {"share", "0"},
                                                                {"share", "1e-9"},
                                                                {"share", "0.09%"},
                                                                {"share", "101%"},
                                                                {"max_groups", "0"},
                                                                {"max_fuel", "0"},
                                                                {"suspend", "on"},
                                                                {"suspend", ""},
                                                                {"suspend", "k"},
                                                                {"suspend", "=off"},
                                                                {"suspend", "k=off,k=always"},
                                                                {"suspend", "off,always"},
                                                                {"exempt", std::string(100'000, 'k')}};
  for (const auto& entry : bad) {
    EXPECT_CONTAINS(refusal_of([&] { options.set(entry.first, entry.second); }), entry.first + ": ");
  }
  EXPECT_EQ(options.budget, Duration(3));
  EXPECT_EQ(options.share, 0.5);
  EXPECT_FALSE(options.max_groups || options.exempt);
}

TEST(Options, NotANumberIsOutOfRange) {
  Options budget;
  budget.budget = Duration(NAN);
  EXPECT_CONTAINS(refusal_of([&] { check_ranges(budget); }), "budget");
  Options share;
  share.share = NAN;
  EXPECT_CONTAINS(refusal_of([&] { check_ranges(share); }), "share");
}

TEST(Options, ComeFromVariablesThatAreNotBlank) {
  const Options options = from_variables({{"CLSLICE_MAX_GROUPS", "7"}, {"CLSLICE_BUDGET", " "}});
  EXPECT_EQ(options.max_groups, 7U);
  EXPECT_FALSE(options.budget);
  EXPECT_CONTAINS(refusal_of([] { from_variables({{"CLSLICE_SHARE", "lots"}}); }), "CLSLICE_SHARE: 'lots'");
}

TEST(Options, EachHasOneSpellingAsAFlagAndAsAVariable) {
  OptionSpec spec = option_table().front();
  spec.name = "max_groups";
  EXPECT_EQ(spec.flag(), "--max-groups");
  EXPECT_EQ(spec.variable(), "CLSLICE_MAX_GROUPS");
}

TEST(Options, TheFirstThatIsSetWins) {
  Options first;
  first.set("budget", "1");
  first.set("exempt", "");
  const Options options =
      with_fallback(first, from_variables({{"CLSLICE_BUDGET", "2"}, {"CLSLICE_SHARE", "50"}, {"CLSLICE_EXEMPT", "a"}}));
  EXPECT_EQ(options.budget, Duration(1));
  EXPECT_EQ(options.share, 0.5);
  EXPECT_EQ(options.exempt, std::vector<std::string>{});
}

}  // namespace
}  // namespace clslice
