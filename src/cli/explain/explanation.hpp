// What explain says of one kernel. explanation.cpp gathers it as JSON, and lays that out as text.
#pragma once

#include <string>

#include "cli/output.hpp"
#include "facts/verdict.hpp"

namespace clslice::cli {

/// If the program's facts lack the kernel, it holds only the verdict.
Json explanation_of(const ProgramFacts& program, const std::string& kernel_name, Circumstances circumstances);

std::string explanation_as_text(const Json& explanation);

}  // namespace clslice::cli
