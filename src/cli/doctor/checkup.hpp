// All of doctor's report but the log. checkup.cpp finds it, and checkup_text.cpp lays it out.
#pragma once

#include <filesystem>
#include <string>

#include "cli/output.hpp"
#include "clslice/options.hpp"

namespace clslice::cli {

/// It forks, so call it before this process has threads or has used OpenCL.
Json check_up(const std::filesystem::path& root, const Options& options);

std::string checkup_as_text(const Json& checkup);

}  // namespace clslice::cli
