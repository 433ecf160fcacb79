#pragma once

#include <string>

#include "driver/handle.hpp"
#include "program/recipe.hpp"
#include "slicing/layout.hpp"

namespace clslice {

/// What goes in front of the `unit`th source of a twin.
std::string prelude(const Layout& layout, std::size_t unit, bool resumes_loops = false);

/// `source` is a Suspension's.
std::string suspending_twin(const std::string& source, const Layout& layout);

/// The same program with the prelude in front of each unit. Its lines keep their numbers in build logs.
Recipe twin_recipe(Recipe original, const Layout& layout);

/// Whether a rewritten twin gives the same results if its launch gets a third dimension, of one item at any offset.
bool ignores_third_dimension(std::string_view twin_source);

/// Whether cl/epilogue.cl has defined this kernel in the `unit`th source of `twin`. Throws Error.
bool has_signal(cl_program twin, std::string_view name, std::size_t unit);

/// Throws an Error that holds the compiler's log.
ProgramHandle build_recipe(cl_context context, cl_device_id device, const Recipe& recipe);

}  // namespace clslice
