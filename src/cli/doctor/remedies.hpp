#pragma once

#include <string>
#include <vector>

#include "platform/kernel_gpus.hpp"

namespace clslice::cli {

/// What would give this GPU an OpenCL device, in the order in which to do it. Lines after a remedy's first are
/// commands.
std::vector<std::string> remedies_for(const KernelGpu& gpu, const std::filesystem::path& root);

}  // namespace clslice::cli
