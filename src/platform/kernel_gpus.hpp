// The GPUs that the kernel drives, whether or not OpenCL sees them. `root` is "/", or a copy of another machine's tree.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clslice {

struct KernelGpu {
  std::string driver;  ///< "kbase" for Arm's, else the module's name.
  std::string model;   ///< What kbase says of it, such as "Mali-T76x 4 cores r1p0 0x0750".

  /// The device nodes through which programs reach it. They may be missing.
  std::vector<std::filesystem::path> nodes;
};

/// One for each driver.
std::vector<KernelGpu> find_kernel_gpus(const std::filesystem::path& root);

}  // namespace clslice
