#include "program/environment_options.hpp"

#include <array>
#include <cstdlib>

#include "core/text.hpp"

namespace clslice {
namespace {

enum BuildStep : unsigned { at_build = 1, at_compile = 2, at_link = 4 };

struct OptionVariable {
  std::string_view platform;
  const char* name;
  unsigned steps;
  const char* only_with = nullptr;  // A variable that must be set too.
};

constexpr std::string_view amd_platform = "AMD Accelerated Parallel Processing";

// Each driver puts these after the program's own options, in this order. rusticl has none.
constexpr std::array<OptionVariable, 11> option_variables = {{
    {"Portable Computing Language", "POCL_EXTRA_BUILD_FLAGS", at_build | at_compile | at_link},
    {amd_platform, "AMD_OCL_BUILD_OPTIONS", at_build | at_compile},
    {amd_platform, "AMD_OCL_BUILD_OPTIONS_APPEND", at_build | at_compile},
    {amd_platform, "AMD_OCL_LINK_OPTIONS", at_link},
    {amd_platform, "AMD_OCL_LINK_OPTIONS_APPEND", at_link},
    {"Clover", "CLOVER_EXTRA_BUILD_OPTIONS", at_build},
    {"Clover", "CLOVER_EXTRA_COMPILE_OPTIONS", at_compile},
    {"Clover", "CLOVER_EXTRA_LINK_OPTIONS", at_link},
    {"Oclgrind", "OCLGRIND_BUILD_OPTIONS", at_build | at_compile},
    {"Intel", "InjectApiBuildOptions", at_build, "NEOReadDebugKeys"},
    {"Intel", "InjectInternalBuildOptions", at_build | at_compile, "NEOReadDebugKeys"},
}};

void add_environment_options(std::string& options, BuildStep step, std::string_view platform_name) {
  if (platform_name == amd_platform && contains(options, "-ignore-env")) return;
  for (const OptionVariable& variable : option_variables) {
    if ((variable.steps & step) == 0 || !starts_with(platform_name, variable.platform)) continue;
    if (variable.only_with != nullptr && std::getenv(variable.only_with) == nullptr) continue;
    const char* value = std::getenv(variable.name);
    if (value != nullptr && *value != '\0') options.append(" ").append(value);
  }
}

}  // namespace

Recipe with_environment_options(Recipe recipe, std::string_view platform_name) {
  for (Recipe::Unit& unit : recipe.units) {
    add_environment_options(unit.options, recipe.link_options ? at_compile : at_build, platform_name);
  }
  if (recipe.link_options) add_environment_options(*recipe.link_options, at_link, platform_name);
  return recipe;
}

}  // namespace clslice
