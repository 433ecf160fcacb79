#pragma once

#include <string>

#include "cli/output.hpp"

namespace clslice::cli {

/// Whether clslice-compiler is there, and reads a small program rightly. It uses no driver.
Json check_compiler();

std::string compiler_as_text(const Json& check);

}  // namespace clslice::cli
