#pragma once

#include <filesystem>
#include <string>

#include "platform/gpu_family.hpp"

namespace clslice {

/// Whether the sysfs under `root` shows a screen that a GPU of this family draws.
bool drives_display(const std::string& family, const std::filesystem::path& root);

}  // namespace clslice
