#pragma once

#include <string>
#include <vector>

#include "platform/kernel_gpus.hpp"

namespace clslice::cli {

/// The steps that would give this GPU an OpenCL device, in order. In each remedy, the lines after the first are
/// commands.
std::vector<std::string> remedies_for(const KernelGpu& gpu, const std::filesystem::path& root);

}  // namespace clslice::cli
