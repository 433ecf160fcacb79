// Finds the real OpenCL library, to which the stand-in forwards calls.
#pragma once

#include <filesystem>

#include "platform/opencl_libraries.hpp"

namespace clslice::stand_in {

/// The stand-in's own file, by the name under which it was loaded. The first call must come while it is being loaded:
/// the path can be relative, and the program can change its folder.
const std::filesystem::path& own_path();

/// The one that the program would have called without us. It loads nothing. Throws std::runtime_error.
OpenclLibrary real_library();

bool is_in_stand_in(const void* function);

}  // namespace clslice::stand_in
