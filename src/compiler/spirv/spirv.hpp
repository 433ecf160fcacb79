#pragma once

#include <string_view>

#include "facts/facts.hpp"

namespace clslice {

/// Finds each kernel's range queries, obstacles and program-scope variables. For the other facts it assumes the worst.
/// A module that cannot be read gives ProgramFacts::failure.
ProgramFacts read_spirv(std::string_view il);

}  // namespace clslice
