#pragma once

#include <string_view>

#include "program/recipe.hpp"

namespace clslice {

/// The recipe as the compiler of that platform (CL_PLATFORM_NAME) sees it, with the options that its driver takes from
/// this process's environment. It is for reading and for cache keys: a build would get those options twice.
Recipe with_environment_options(Recipe recipe, std::string_view platform_name);

}  // namespace clslice
