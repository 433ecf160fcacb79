#include "program/recipe.hpp"

#include "clslice/setup.hpp"
#include "property.hpp"

namespace clslice {
namespace {

Recipe recipe_of(std::string source, std::string options = "") {
  return {{{std::move(source), std::move(options), {}}}, std::nullopt};
}

TEST(Recipe, SurvivesStorage) {
  for_all(100, [] {
    Recipe recipe;
    recipe.units.resize(static_cast<std::size_t>(draw(1, 3)));
    for (Recipe::Unit& unit : recipe.units) {
      unit = {draw_bytes(), draw_bytes(), {}};
      for (Count left = draw(0, 2); left > 0; --left) unit.headers.push_back({draw_bytes(), draw_bytes()});
    }
    if (recipe.units.size() > 1 || draw(0, 1) == 1) recipe.link_options = draw_bytes();

    const Recipe read = Recipe::deserialize(recipe.serialize()).value();
    EXPECT_EQ(read.link_options, recipe.link_options);
    ASSERT_EQ(read.units.size(), recipe.units.size());
    for (std::size_t i = 0; i < read.units.size(); ++i) {
      EXPECT_EQ(read.units[i].source, recipe.units[i].source);
      EXPECT_EQ(read.units[i].options, recipe.units[i].options);
      EXPECT_EQ(read.units[i].headers, recipe.units[i].headers);
    }
  });
}

TEST(Recipe, ACutOneIsRefused) {
  const std::string bytes = recipe_of("kernel void k() {}", "-DN=1").serialize();
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(Recipe::deserialize(bytes.substr(0, size)));
}

TEST(Recipe, OneOfAnUnknownKindOrABuildOfTwoUnitsIsRefused) {
  EXPECT_TRUE(Recipe::deserialize("4:link0:5:1:a0:5:1:b0:"));
  EXPECT_FALSE(Recipe::deserialize("4:lynx0:5:1:a0:"));
  EXPECT_FALSE(Recipe::deserialize("5:build0:5:1:a0:5:1:b0:"));
}

TEST(Recipe, MayChangeIfItReadsFilesOrTheDate) {
  for (const char* source :
       {"#include \"a.h\"", "  #\tinclude <a.h>\r\n", "#inc\\\nlude \"a.h\"", "#inc\\\r\nlude \"a.h\"",
        "# /* why */ include \"a.h\"", "%:include \"a.h\"", "?\?=include \"a.h\"", "#import \"a.h\"",
        "#if __has_include(\"a.h\")", "constant char c[] = __DATE__;"}) {
    EXPECT_TRUE(recipe_of(source).may_change()) << source;
  }
  EXPECT_TRUE(recipe_of("", "-include a.h").may_change());
  EXPECT_TRUE(recipe_of("", "-DSTAMP=__TIME__").may_change());
}

TEST(Recipe, ProseAboutIncludingDoesNotMakeItChange) {
  for (const char* source :
       {"", "include", "// These include the edges.\nint important;", "#define N 1\nint include;"}) {
    EXPECT_FALSE(recipe_of(source, "-I include").may_change()) << source;
  }
}

TEST(Recipe, TheLastLanguageOptionDecides) {
  EXPECT_FALSE(recipe_of("").allows_non_uniform_groups());
  EXPECT_TRUE(recipe_of("", "-cl-std=CL1.2 -cl-std=CL3.0").allows_non_uniform_groups());
  EXPECT_FALSE(recipe_of("", "-cl-std=CL2.0 -cl-std=cl1.1").allows_non_uniform_groups());
}

TEST(Recipe, NonUniformGroupsNeedEveryUnitsConsent) {
  EXPECT_FALSE(recipe_of("").allows_non_uniform_groups());
  EXPECT_TRUE(recipe_of("", "-cl-arm-non-uniform-work-group-size").allows_non_uniform_groups());
  EXPECT_FALSE(recipe_of("", "-cl-std=CL2.0 -cl-uniform-work-group-size").allows_non_uniform_groups());
  Recipe recipe = recipe_of("", "-cl-std=CL2.0");
  EXPECT_TRUE(recipe.allows_non_uniform_groups());
  recipe.units.emplace_back();
  EXPECT_FALSE(recipe.allows_non_uniform_groups());
}

TEST(Recipe, KnowsWhenGroupsMayWaitForOneAnother) {
  const auto may_wait = [](const char* source, const char* options = "") {
    return Recipe{{{source, options, {}}}, std::nullopt}.may_wait_across_groups();
  };
  EXPECT_FALSE(may_wait("kernel void k(global int* a) { barrier(CLK_LOCAL_MEM_FENCE); }"));
  EXPECT_FALSE(may_wait("kernel void k(global int* a) {\r\n  atomic_add(a, f(1));\r\n}"));
  EXPECT_TRUE(may_wait("kernel void k(global int* a) {\n  while (atomic_or(a, 0) == 0);\n}"));
  EXPECT_TRUE(may_wait("kernel void k(global int* a) {\n  int seen =\n  atom_add(a, 0);\n}"));
  EXPECT_TRUE(may_wait("kernel void k(global int* a) {\n  for (;\n  atomic_or(a, 0););\n}"));
  EXPECT_FALSE(may_wait(resumable_header().c_str()));
  EXPECT_TRUE(may_wait("kernel void k(volatile global int* a) {}"));
  EXPECT_TRUE(may_wait("kernel void k() {}", "-DLOAD=atomic_or"));
  EXPECT_TRUE(may_wait("#include \"unseen.h\""));
}

}  // namespace
}  // namespace clslice
