#pragma once

#include <optional>
#include <string>

#include "compiler/twin/excerpt.hpp"

namespace clslice {

/// Gives the kernel the argument of facts/twin_argument.hpp, passes it down to the functions that need it, and answers
/// their range queries from it. Returns the text to put in front of the excerpt, or nothing if that cannot be done.
std::optional<std::string> correct_range_queries(Excerpt& excerpt, const clang::FunctionDecl& kernel);

}  // namespace clslice
