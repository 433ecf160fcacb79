// OpenCL, OpenGL and the kernel each have their own name for a GPU. The family is what those names have in common.
#pragma once

#include <cstring>
#include <string>
#include <utility>

namespace clslice {

/// "mali", "amd", "nvidia", "intel", "adreno", "videocore", "cpu" or "other". `names` are a vendor's and a device's,
/// or a kernel driver's.
inline std::string gpu_family(bool is_gpu, const std::string& names) {
  // A software renderer's name may hold the processor's maker, so those come first.
  constexpr std::pair<const char*, const char*> marks[] = {
      {"llvmpipe", "cpu"},     {"softpipe", "cpu"},       {"mali", "mali"},     {"kbase", "mali"},
      {"panfrost", "mali"},    {"panthor", "mali"},       {"amd", "amd"},       {"radeon", "amd"},
      {"fglrx", "amd"},        {"advanced micro", "amd"}, {"nvidia", "nvidia"}, {"nouveau", "nvidia"},
      {"intel", "intel"},      {"i915", "intel"},         {"adreno", "adreno"}, {"qualcomm", "adreno"},
      {"freedreno", "adreno"}, {"msm", "adreno"},         {"v3d", "videocore"}};
  if (!is_gpu) return "cpu";
  if (names == "xe") return "intel";
  // Mesa's names hold the kernel's version, which on Debian ends in "amd64".
  const std::string without_kernel = names.substr(0, names.find("amd64"));
  for (const auto& [mark, family] : marks) {
    if (strcasestr(without_kernel.c_str(), mark) != nullptr) return family;
  }
  return "other";
}

}  // namespace clslice
