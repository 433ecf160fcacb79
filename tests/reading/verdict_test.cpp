#include "facts/verdict.hpp"

#include <gmock/gmock.h>

namespace clslice::testing {
namespace {

using ::testing::HasSubstr;

/// Each letter gives the kernel one fact.
ProgramFacts facts_with(std::string_view letters) {
  ProgramFacts program;
  KernelFacts& kernel = program.kernels["k"];
  for (const char letter : letters) {
    if (letter == 'o') kernel.obstacles = {{"enqueue_kernel", "", 1}};
    if (letter == 'q') kernel.range_queries = {{"get_group_id", "a.h", 2}};
    if (letter == 'v') kernel.program_variables = {{"counter", "", 3}};
    if (letter == 'u') kernel.uneven_work = {{"a loop", "", 4}};
    if (letter == 'w') kernel.waits_across_groups = {{"atomic_inc", "", 5}};
    if (letter == 'd') kernel.data_dependent_work = {{"a loop", "", 6}};
    if (letter == 'b') kernel.item_work.emplace();
    if (letter == 'm') kernel.has_marked_loop = true;
    if (letter == 't') kernel.twin_source = "twin";
    if (letter == 'f') program.failure = "it crashed";
  }
  return program;
}

Verdict verdict_with(std::string_view letters, bool has_source = true) {
  return verdict_on(facts_with(letters), "k", {has_source});
}

TEST(Verdict, ChoosesTheCheapestRouteThatIsSound) {
  const char* const cases[][3] = {
      // The facts, the route from source, and the route from SPIR-V.
      {"", "offsets", "offsets"},   {"v", "offsets", "offsets"}, {"qt", "rewritten", "whole"},
      {"q", "prelude", "whole"},    {"qtv", "whole", "whole"},   {"o", "whole", "whole"},
      {"oqtm", "whole", "whole"},   {"m", "prelude", "offsets"}, {"mqt", "prelude", "whole"},
      {"mv", "offsets", "offsets"}, {"mqv", "whole", "whole"},   {"f", "prelude", "whole"},
  };
  for (const auto& [letters, from_source, from_spirv] : cases) {
    EXPECT_STREQ(name_of(verdict_with(letters).route), from_source) << letters;
    EXPECT_STREQ(name_of(verdict_with(letters, false).route), from_spirv) << letters;
  }
  EXPECT_EQ(verdict_on(facts_with(""), "another").route, Route::prelude);
  EXPECT_EQ(verdict_on(facts_with("v"), "k", {true, false}).route, Route::whole);
}

TEST(Verdict, SamplesOnlyWhereOrderAndATwinAreHarmless) {
  for (const char* letters : {"u", "uqt"}) EXPECT_TRUE(verdict_with(letters).samples_large_ranges) << letters;
  for (const char* letters : {"", "uw", "uv", "uo", "uf"}) {
    EXPECT_FALSE(verdict_with(letters).samples_large_ranges) << letters;
  }
  EXPECT_FALSE(verdict_with("u", false).samples_large_ranges);
}

TEST(Verdict, CallsWorkBoundedOnlyIfMemoryHasNoSayInIt) {
  EXPECT_EQ(verdict_with("b").work, Verdict::Work::bounded);
  EXPECT_EQ(verdict_with("bd").work, Verdict::Work::data_dependent);
  EXPECT_EQ(verdict_with("").work, Verdict::Work::data_dependent);
  EXPECT_EQ(verdict_with("bf").work, Verdict::Work::unknown);
}

TEST(Verdict, CitesItsCauses) {
  EXPECT_THAT(verdict_with("qv").reason, HasSubstr("get_group_id (a.h:2)"));
  EXPECT_THAT(verdict_with("qv").reason, HasSubstr("counter (line 3)"));
  EXPECT_THAT(verdict_with("f").reason, HasSubstr("it crashed"));
}

}  // namespace
}  // namespace clslice::testing
